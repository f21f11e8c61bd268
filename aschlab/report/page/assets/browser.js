// Text from studies and models enters the page only as text nodes, never as markup.

const runs = JSON.parse(document.getElementById("runs").textContent);
const byId = (id) => document.getElementById(id);
const placeOf = (step, loop, seat) => JSON.stringify([step, loop ?? [], seat ?? ""]);
const words = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const viewing = { run: 0, trial: null, seat: "", game: "", filters: new URLSearchParams() };
const SHORT = 40; // the rounds of a transcript with no more events than this start open

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

function menu(title, options, onChange, value = "") {
  const select = make("select", "", options.map(([key, text]) => new Option(text, key, false, key === value)));
  select.setAttribute("aria-label", title);
  select.addEventListener("change", () => onChange(select.value));
  return make("label", "", title, select);
}

// Filled when first opened, because a game holds thousands of requests.
function folded(title, contents) {
  const details = make("details", "", make("summary", "", title));
  const fill = () => details.children.length === 1 && details.append(make("div", "", contents()));
  details.addEventListener("toggle", fill);
  details.reveal = () => {
    fill();
    details.open = true;
  };
  return details;
}

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function showRun(index, linked) {
  if (Number(index) !== viewing.run && !linked) viewing.filters = new URLSearchParams();
  viewing.run = Number(index);
  const run = runs[index];
  const readers = new Map();
  const controls = [];
  if (runs.length > 1) {
    controls.push(menu("Run", runs.map((one, at) => [String(at), one.name]), (at) => showRun(at), String(index)));
  }
  const passes = (trial) => [...viewing.filters].every(([title, value]) => readers.get(title)(trial) === value);
  const filter = (title, read) => {
    const values = [...new Set(run.trials.map(read))].filter((value) => value !== undefined);
    if (values.every((value) => !Number.isNaN(Number(value)))) values.sort((a, b) => a - b);
    if (values.length < 2) return;
    const key = readers.has(title) ? `${title} ${readers.size}` : title;
    const chosen = values.indexOf(viewing.filters.get(key));
    if (chosen < 0) viewing.filters.delete(key);
    readers.set(key, read);
    const options = [["", "all"], ...values.map((value, at) => [String(at), value])];
    controls.push(menu(title, options, (at) => {
      if (at) viewing.filters.set(key, values[at]);
      else viewing.filters.delete(key);
      showList(run.trials.filter(passes));
    }, chosen < 0 ? "" : String(chosen)));
  };
  const namesIn = (key) => new Set(run.trials.flatMap((trial) => Object.keys(trial[key])));
  for (const name of namesIn("cell")) filter(name, (trial) => trial.cell[name]);
  filter("item", (trial) => trial.item);
  filter("status", (trial) => trial.status);
  for (const name of namesIn("measures")) filter(name, outcomeOf(run.trials, name));
  for (const key of [...viewing.filters.keys()]) if (!readers.has(key)) viewing.filters.delete(key);
  byId("filters").replaceChildren(...controls);
  byId("statement").textContent = run.statement;
  byId("browser").hidden = !run.trials.length;
  showList(run.trials.filter((trial) => trial.id === linked || passes(trial)), linked);
}

const linkTo = (trial) =>
  `#trial-${runs.length > 1 ? `${viewing.run + 1}-` : ""}${trial.id}${viewing.filters.size ? `?${viewing.filters}` : ""}`;

// Show the trial that the address names, if it names one. A link without filters keeps the present ones.
function followLink() {
  const [, number = 1, id, filters] = location.hash.match(/^#trial-(?:(\d+)-)?(\w+)(?:\?(.*))?$/) ?? [];
  if (!id || !runs[number - 1]) return false;
  if (filters) viewing.filters = new URLSearchParams(filters);
  showRun(number - 1, id);
  if (viewing.trial?.id !== id) byId("statement").append(` Trial ${id} is not among these.`);
  byId("transcripts").scrollIntoView();
  return true;
}

// How to read a measure as one of a few outcomes. Numbers with many values are split in two.
function outcomeOf(trials, name) {
  const read = (trial) => trial.measures[name];
  const values = trials.map(read).filter((value) => value !== undefined);
  const numbers = values.map(Number).sort((a, b) => a - b);
  const fractional = numbers.some((number) => number % 1) && new Set(values).size > 6;
  if (new Set(values).size <= 32 && !fractional) return read;
  if (numbers.some(Number.isNaN)) return () => undefined;
  const cut = numbers[0] >= 0 && numbers.at(-1) <= 1 ? 0.5 : numbers[numbers.length >> 1];
  return (trial) => read(trial) && (read(trial) < cut ? `below ${cut}` : `${cut} or more`);
}

function showList(trials, linked) {
  const open = (at) => {
    byId("trials").querySelector("[aria-current]")?.removeAttribute("aria-current");
    buttons[at].setAttribute("aria-current", "true");
    showTrial(trials[at]);
  };
  const buttons = trials.map((trial, at) => {
    const cell = Object.entries(trial.cell)
      .map(([name, level]) => (/^(true|false|[-\d.]+)$/.test(level) ? `${name} ${level}` : level)).join(" · ");
    const outcome = trial.status === "done" ? Object.entries(trial.measures)[0]?.join(": ") : trial.status;
    const second = [outcome, trial.item || `repetition ${trial.repetition}`].filter(Boolean).join(" · ");
    const button = make("button", "", make("span", "", cell || `Trial ${trial.id}`), make("span", "", second));
    button.title = `${cell}\n${second}`;
    button.addEventListener("click", () => {
      history.replaceState(null, "", linkTo(trial));
      open(at);
    });
    return button;
  });
  byId("trials").replaceChildren(...(trials.length ? buttons : [make("p", "note", "No trial here matches.")]));
  viewing.trial = null;
  byId("trial").replaceChildren();
  const first = Math.max(trials.findIndex((trial) => trial.id === linked), 0);
  if (!trials.length) return;
  open(first);
  byId("trials").scrollTop = buttons[first].offsetTop - buttons[0].offsetTop;
}

async function showTrial(trial) {
  viewing.trial = trial;
  const record = await unpack(trial.packed);
  if (viewing.trial !== trial) return;
  if (!Object.hasOwn(record.seats, viewing.seat)) viewing.seat = "";
  const games = [...new Set(record.events.map((event) => event.game).filter(Boolean))].map(String);
  viewing.game = games[0] ?? "";
  const stage = make("div", "stage");
  const controls = make("div", "controls");
  const redraw = (key) => (value) => {
    viewing[key] = value;
    const seats = Object.keys(record.seats).map((id) => [id, withRole(record, id)]);
    if (key !== "seat" || !controls.children.length) {
      controls.replaceChildren(menu("View as", [["", "Everything"], ...seats], redraw("seat"), viewing.seat),
        ...(games.length > 1 ? [menu("Game", games.map((game) => [game, `Game ${game}`]), redraw("game"), viewing.game)] : []));
    }
    stage.replaceChildren(make("div", "", scene(record, stage)));
  };
  const facts = [["item", trial.item], ["repetition", trial.repetition], ...Object.entries(trial.cell), ...Object.entries(trial.measures)];
  byId("trial").replaceChildren(make("div", "",
    make("h3", "", Object.assign(make("a", "", `Trial ${trial.id}`), { href: linkTo(trial) }), " ", trial.status !== "done" && make("span", "tag warn", trial.status)),
    make("div", "tags", facts.map(([name, value]) => value && value !== "mixed" && make("span", "tag", `${name}: ${value}`))),
    [trial.error, record.cut].map((text) => text && make("p", "caution", text)),
    controls,
    stage));
  redraw("seat")(viewing.seat);
  byId("trial").scrollTop = 0;
}

// Each ask's attempts and calls, by where they happened.
function turnsOf(record) {
  const turns = new Map();
  for (const kind of ["answers", "calls"]) {
    for (const row of record[kind]) {
      const place = placeOf(row.step, row.loop, row.seat);
      if (!turns.has(place)) turns.set(place, { step: row.step, loop: row.loop ?? [], seat: row.seat, answers: [], calls: [] });
      turns.get(place)[kind].push(row);
    }
  }
  return turns;
}

const gameOf = (record) => record.games.find((one, at) => String(one.game ?? at + 1) === viewing.game);
const nameOf = (record, seat) => record.seats[seat]?.name ?? seat;

// A seat's name with its role: the one that it was dealt in this game, or else its group.
function withRole(record, id) {
  const { name, group } = record.seats[id];
  const role = gameOf(record)?.roles?.[id] ?? group?.replaceAll("_", " ");
  return role && !name.toLowerCase().startsWith(role.toLowerCase()) ? `${name} (${role})` : name;
}

function scene(record, stage) {
  const { seat } = viewing;
  const game = gameOf(record);
  const turns = turnsOf(record);
  const inGame = (row) => !row.game || String(row.game) === viewing.game;
  const hasFailed = (turn) => turn?.answers.some((attempt, at, all) => at === all.length - 1 && attempt.status !== "valid");
  const left = new Map(turns);
  const rows = [];
  for (const event of record.events) {
    const place = placeOf(event.step, event.loop, event.speaker);
    const turn = event.speaker && (!seat || event.speaker === seat) && turns.get(place);
    if (event.speaker) left.delete(place);
    if (inGame(event) && (!seat || event.audience.includes(seat))) {
      rows.push({ marks: event.marks, failed: turn && hasFailed(turn), event, turn });
    }
    for (const { step, loop, seat: whose, marks } of event.unheard ?? []) {
      const own = turns.get(placeOf(step, loop, whose));
      left.delete(placeOf(step, loop, whose));
      if (own && inGame(event) && (!seat || whose === seat)) rows.push({ marks, failed: hasFailed(own), turn: own });
    }
  }
  const later = new Map();
  for (const turn of left.values()) {
    const otherGame = viewing.game && turn.seat && turn.loop.length && String(turn.loop[0]) !== viewing.game;
    if (otherGame || (seat && turn.seat !== seat)) continue;
    const name = stepName(record, turn.step);
    if (!later.has(name)) later.set(name, []);
    later.get(name).push(turn);
  }
  const view = ({ event, turn }) =>
    event ? eventView(record, event, turn, (!seat || event.speaker === seat) && game) : unheardView(record, turn);
  const profile = seat && !record.games.length && record.seats[seat].profile;
  const curves = () => make("div", "curves", record.curves.map(curveView));
  const grids = record.grids.filter(inGame).map((one) => () =>
    answerGrid(one, (id) => withRole(record, id), (marks) => openRound(stage, marks)));
  return [
    !seat && [
      record.curves.length > 3 ? folded(`Curves of ${record.curves.length} measures`, curves) : curves(),
      game ? [gameTables(game), grids.length > 0 && folded("Moves by seat and round", () => grids.map((draw) => draw()))]
        : [grids.map((draw) => draw()), cast(record)],
      strategies(record),
    ],
    profile && make("div", "event", make("div", "who", make("b", "", "Profile")), make("div", "said", profile)),
    inFolds(rows, view, rows.length <= SHORT),
    !rows.length && make("p", "note", "Nothing was heard."),
    [...later].map(([name, own]) =>
      folded(`Heard by nobody: ${name} (${own.length})`, () => own.map((turn) => unheardView(record, turn)))),
  ];
}

function stepName(record, step) {
  if (Object.hasOwn(record.judges, step)) return `the judge of “${record.judges[step]}”`;
  return { learn: "learning from the game" }[step] ?? (step.endsWith(".bids") ? "bids" : /^(steps|game\.phases)\./.test(step) ? "other calls" : step.replaceAll("_", " "));
}

function strategies(record) {
  const roles = [...new Set(record.strategies.map((version) => version.role))];
  const history = (role) => record.strategies.filter((version) => version.role === role).map((version, at, all) =>
    make("div", "event",
      make("div", "who", make("b", "", version.game ? `After game ${version.game}` : "At the start"),
        String(version.game + 1) === viewing.game && " · used in this game"),
      make("div", "said", version.text === all[at - 1]?.text ? "Unchanged." : version.text)));
  return roles.length > 0 && make("div", "game",
    make("h4", "", "Strategies from game to game"), roles.map((role) => folded(role, () => history(role))));
}

// A speaker's side and model, where the models' seats are not all alike.
function standing(record, id) {
  const seat = record.seats[id];
  const seats = Object.values(record.seats).filter((one) => one.model);
  const differs = (key) => new Set(seats.map((one) => one[key])).size > 1;
  if (!seat?.model || record.games.length) return "";
  const spec = record.calls.find((call) => call.seat === id && call.kind !== "embed")?.model;
  const model = [seat.model, spec].filter(Boolean).join(": ");
  return [differs("group") && seat.group !== seat.name.toLowerCase() && seat.group, differs("model") && model]
    .filter(Boolean).join(" · ");
}

function cast(record) {
  const seats = Object.entries(record.seats);
  const rows = () => seats.map(([id, seat]) => [seat.name, id, seat.model ?? seat.player, seat.profile ?? ""]);
  return folded(`Seats (${seats.length})`, () => grid(["Name", "Seat", "Played by", "Profile"], rows()));
}

function grid(columns, rows) {
  const line = (tag, cells) => make("tr", "", cells.map((cell, at) => {
    const element = make(tag, "words", words(cell ?? ""));
    element.dataset.title = columns[at];
    return element;
  }));
  return make("div", "scroll", make("table", columns.length > 3 ? "wide" : "",
    make("thead", "", line("th", columns)), make("tbody", "", rows.map((row) => line("td", row)))));
}

function gameTables(game) {
  return make("div", "game",
    make("h4", "", game.winner ? `Winner: ${game.winner}` : "No winner"),
    (game.tables ?? []).map((table) => make("div", "", make("h4", "", table.title), grid(table.columns, table.rows))));
}

function eventView(record, event, turn, game) {
  const others = event.audience.filter((seat) => seat !== event.speaker);
  const everyone = event.audience.length === Object.keys(record.seats).length && event.audience.length > 1;
  const named = others.slice(0, 6).map((seat) => nameOf(record, seat)).join(", ");
  const more = others.length > 6 ? ` and ${others.length - 6} more` : "";
  const to = everyone ? "to everyone" : others.length ? `to ${named}${more}` : "in private";
  const speaker = event.speaker ? nameOf(record, event.speaker) : event.kind === "ask" ? "Question" : "Message";
  const role = game?.roles?.[event.speaker] ?? (turn && standing(record, event.speaker));
  const model = turn?.calls?.length || turn?.answers?.[0]?.player === "model";
  return make("div", `event ${event.kind}${model ? " model" : ""}`,
    make("div", "who", make("b", "", speaker), role && ` (${role})`, !viewing.seat && ` ${to}`, turn && flags(turn),
      event.left?.[viewing.seat] && [" ", make("span", "tag", `out of view from its ask ${event.left[viewing.seat]} on`)]),
    make("div", "said", (event.images ?? []).map(pictureView), event.text),
    !viewing.seat && event.verdicts && make("div", "verdicts", event.verdicts.map((text) => make("span", "tag", `Judge · ${text}`))),
    turn && (turn.calls.length > 0 || turn.answers.length > 1) && turnView(record, turn));
}

function pictureView(name) {
  const src = runs[viewing.run].pictures[name];
  return src ? Object.assign(make("img"), { src, alt: `The picture ${name}` })
    : make("p", "note", `The picture study/${name} is left out, to keep this file small.`);
}

// A turn that left no event: a seat's that failed, or a judge's.
function unheardView(record, turn) {
  const last = turn.answers.at(-1);
  const said = last?.value ?? turn.answers.findLast((attempt) => attempt.reply)?.reply ?? "";
  const about = !turn.seat && last?.name && !turn.step.startsWith("measures") && ` · ${last.name.replaceAll("_", " ")}`;
  return make("div", `event answer${turn.seat ? "" : " verdict"}`,
    make("div", "who", make("b", "", turn.seat ? nameOf(record, turn.seat) : "Judge"), about,
      turn.seat && last && ", heard by nobody", flags(turn)),
    last && make("div", "said", words(said)),
    turnView(record, turn));
}

function flags(turn) {
  const statuses = new Set(turn.answers.map((attempt) => attempt.status).filter((status) => status !== "valid"));
  if (turn.answers.some((attempt) => attempt.player === "stand_in")) statuses.add("a model stood in");
  return make("span", "", [...statuses].map((status) => [" ", make("span", "tag warn", status)]));
}

function turnView(record, turn) {
  const count = turn.calls.length;
  const title = count ? `Reasoning and request (${count} call${count > 1 ? "s" : ""})` : "Attempts";
  return folded(title, () => [turn.answers.map(attemptView), turn.calls.map((call) => callView(record, call))]);
}

function attemptView(attempt) {
  const options = (attempt.options ?? []).map((option, at) =>
    words(option) + (attempt.probabilities ? ` (${(100 * attempt.probabilities[at]).toFixed(1)}%)` : ""));
  return make("p", "note", [
    `Attempt ${attempt.attempt}: ${attempt.status}.`,
    options.length && `Options${attempt.hidden ? ", which were not shown" : ""}: ${options.join(", ")}.`,
    attempt.validity != null && `Probability on the options: ${attempt.validity.toPrecision(3)}.`,
    attempt.note,
  ].filter(Boolean).join(" "));
}

function callView(record, call) {
  const json = call.request.map((piece) => record.pieces[piece]).join("");
  const request = parsed(json);
  const scores = (call.logprobs ?? []).map((value, at) =>
    `${value?.toPrecision?.(4) ?? words(value)}  ${words(request.options?.[at] ?? `option ${at + 1}`)}`);
  const said = scores.length ? ["Log probabilities:", ...scores].join("\n") : call.reply;
  const about = [call.kind, call.model, call.attempt > 1 && `attempt ${call.attempt}`].filter(Boolean).join(" · ");
  return make("div", "call",
    make("div", "who", call.module && make("b", "", `${call.module} `), about),
    call.reasoning && [make("div", "who", "Hidden reasoning"), make("pre", "", call.reasoning)],
    said && make("pre", "", words(said)),
    folded("The exact request", () => requestView(request, json)));
}

function parsed(json) {
  try {
    return JSON.parse(json) ?? {};
  } catch {
    return {}; // Python writes NaN, which is not JSON. The request is still shown as text.
  }
}

function requestView(request, json) {
  const prompt = request.messages ?? request.prompt ?? [];
  const parts = Array.isArray(prompt) ? prompt : [prompt];
  return [
    parts.map((part) => [make("div", "who", part?.role ?? "prompt"), make("pre", "", words(part?.content ?? part))]),
    make("div", "who", "as sent"),
    make("pre", "", json),
  ];
}

// Paper cannot be clicked, so folded tables open for printing.
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll(".entry details:not([open]), .quiet:not([open])")];
  for (const details of closed) details.open = true;
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});

addEventListener("hashchange", followLink);
if (!followLink()) showRun(0);
