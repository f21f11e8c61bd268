// Draws the screens that the server sends.
import { connect, keep, kept, send } from "./connection.js";
import { control } from "./controls.js";
import { h, hint, prose } from "./elements.js";
import { around, say } from "./words.js";

const main = document.querySelector("main");
const problem = h("p", { className: "problem", role: "alert" });
const clock = h("span", { className: "clock" });
let drawn, room, deadline, reconnected;

const heading = (text) => h("h1", { tabIndex: -1 }, text);
const actions = (...buttons) => h("div", { className: "actions" }, buttons);
const button = (text, onclick, className = "") => h("button", { type: "button", className, onclick }, text);

function form(onsubmit, ...children) {
  const element = h("form", {}, ...children);
  element.onsubmit = (event) => {
    event.preventDefault();
    onsubmit();
  };
  return element;
}

const timeToAnswer = (seconds) =>
  seconds >= 120 ? say("time_minutes", { count: Math.floor(seconds / 60) }) : say("time_seconds", { count: seconds });

const PAGES = {
  notice: (screen) => [heading(screen.title), prose(screen.text)],

  consent({ text, version }) {
    const decline = () => confirm(say("confirm_decline")) && send({ do: "decline", version });
    return [
      heading(say("consent_title")),
      prose(text),
      problem,
      actions(
        button(say("agree"), () => send({ do: "consent", version })),
        button(say("decline"), decline, "plain"),
      ),
    ];
  },

  instructions(screen) {
    const questions = screen.check.map((one) => control({ kind: "choice", options: one.options }, one.text));
    const ready = () => send({ do: "ready", failed: screen.failed, answers: questions.map((one) => one.get()) });
    if (screen.failed) screen.problem ??= say("check_failed", { count: screen.tries - screen.failed });
    return [
      heading(say("instructions_title")),
      prose(screen.text),
      hint(timeToAnswer(screen.seconds)),
      form(
        ready,
        questions.length > 0 && h("h2", {}, say("check_title")),
        questions.map((one) => one.element),
        problem,
        actions(h("button", {}, say("ready"))),
      ),
    ];
  },

  lobby: (screen) => [
    heading(say("lobby_title")),
    h("p", { role: "status" }, say("lobby_count", screen)),
    h("progress", { value: screen.present, max: screen.needed, ariaLabel: say("lobby_title") }),
    hint(around("lobby_time", clock), ` ${screen.text}`),
  ],

  ended: (screen) => [
    heading(screen.title),
    prose(screen.text),
    screen.bonus && h("p", { id: "bonus" }, screen.bonus),
    screen.person && hint(screen.person),
    (screen.debriefing || screen.partners?.length > 0) && h("h2", {}, say("about")),
    prose(screen.debriefing),
    screen.partners?.length > 0 && [
      h("p", {}, screen.partners_lead),
      h("ul", {}, screen.partners.map(([kind, names]) => h("li", {}, `${kind}: ${names.join(", ")}`))),
    ],
    h("div", { className: "card" }, hint(say("code")), h("p", { id: "code" }, screen.code)),
  ],
};

function answerForm(ask) {
  const answer = control(ask.control, say("answer"));
  const reason =
    ask.explain &&
    control({ kind: "text", long: true, optional: true, most: 2000 }, say("reason"));
  const submit = h("button", {}, say("send"));
  const draft = (sent) => {
    const message = { do: "answer", ask: ask.id, value: answer.get(), reason: reason ? reason.get() : "" };
    keep({ draft: { message, sent } });
    return message;
  };
  if (kept.draft?.message.ask === ask.id) {
    answer.set(kept.draft.message.value);
    if (reason) reason.set(kept.draft.message.reason);
  }
  const element = form(
    () => {
      send(draft(true));
      submit.textContent = say("sending");
    },
    prose(ask.cue),
    answer.element,
    reason && reason.element,
    problem,
    actions(submit),
  );
  element.className = "card";
  element.oninput = () => {
    draft(false);
    if (!room.timed) send({ do: "begin", ask: ask.id });
  };
  return element;
}

function lineOf(line) {
  const className = line.own ? "said own" : line.speaker === null ? "told" : "said";
  const pictures = (line.images ?? []).map((name) => h("img", { src: `picture/${name}`, alt: say("picture") }));
  const speaker = line.speaker && h("b", {}, line.own ? say("you") : line.speaker);
  return h("div", { className }, speaker, pictures, prose(line.text));
}

// It stays at the top of the window, with the clock and the panel.
function makeBar() {
  const [title, time] = [heading(""), h("p", { className: "time" })];
  const panel = h("div", { className: "prose panel", dir: "auto", role: "region", ariaLabel: say("panel"), tabIndex: 0 });
  const bar = h("div", { className: "bar" }, h("header", {}, title, time), panel);
  const clear = () => (document.documentElement.style.scrollPaddingTop = `${bar.offsetHeight + 8}px`);
  return { bar, title, time, panel, clear };
}

function waiting(screen) {
  if (screen.reading) return actions(button(say("continue"), () => send({ do: "continue" })));
  const sent = screen.sent && h("p", { className: "prose", dir: "auto" }, say("sent", { answer: screen.sent }));
  return h("div", { className: "waiting", role: "status" }, sent, h("p", {}, say(screen.others ? "wait_for_others" : "wait")));
}

// The room is changed in place, so that news never disturbs what is being typed.
function drawRoom(screen) {
  if (room?.part !== screen.part) {
    const [profile, lines, turn] = [h("div"), h("div", { role: "log" }), h("div")];
    room = { part: screen.part, ...makeBar(), profile, lines, turn, shown: [] };
    main.replaceChildren(room.bar, screen.parts > 1 ? hint(say("part", screen)) : "", profile, lines, turn);
    scrollTo(0, 0);
  }
  const following = room.turn.getBoundingClientRect().top < innerHeight;
  room.title.textContent = screen.name ? say("you_are", screen) : "";
  const timed = screen.seconds_left !== undefined;
  room.time.replaceChildren(...(timed ? around("time_left", clock) : screen.ask ? [say("time_to_read")] : []));
  room.timed = timed;
  if (room.panel.textContent !== screen.panel) room.panel.textContent = screen.panel;
  room.panel.hidden = !screen.panel;
  room.clear();
  room.profile.replaceChildren(screen.profile ? h("div", { className: "profile" }, prose(screen.profile)) : "");
  const lines = screen.lines.map((line) => JSON.stringify(line));
  const differs = room.shown.findIndex((line, at) => line !== lines[at]);
  while (differs >= 0 && room.lines.children.length > differs) room.lines.lastChild.remove();
  const news = screen.lines.slice(room.lines.children.length).map(lineOf);
  room.lines.append(...news);
  room.shown = lines;

  const state = screen.ask ? screen.ask.id : JSON.stringify([screen.reading, screen.missed, screen.sent, screen.others]);
  const changed = state !== room.state;
  if (changed) {
    room.state = state;
    const missed = screen.missed > 0 ? h("p", { className: "problem" }, say("too_late")) : "";
    room.turn.replaceChildren(missed, screen.ask ? answerForm(screen.ask) : waiting(screen));
    room.turn.querySelector("input, textarea, button")?.focus({ preventScroll: true });
  }
  // Until their first answer, nobody is scrolled past what they have yet to read, such as a game's rules.
  // After it, a tall form must not push its question off the screen.
  room.begun ||= Boolean(screen.sent) || screen.lines.some((line) => line.own);
  const begun = room.begun && (timed || !screen.ask);
  if ((following && (changed || news.length > 0)) || (begun && changed && screen.ask)) {
    room.turn.scrollIntoView({ block: "nearest" });
    const unread = begun ? room.lines.lastChild : news[0];
    if (unread?.getBoundingClientRect().top < room.bar.offsetHeight) unread.scrollIntoView();
  }
}

function show(screen, first) {
  reconnected ||= first;
  deadline = Date.now() + 1000 * screen.seconds_left;
  if (screen.page === "room") {
    drawn = null;
    drawRoom(screen);
    const draft = kept.draft;
    if (screen.problem && draft) {
      keep({ draft: { ...draft, sent: false } });
      if (screen.ask) room.turn.querySelector("button").textContent = say("send");
    } else if (reconnected && screen.ask) {
      reconnected = false; // an answer that was sent into a dead connection is sent again
      if (draft?.sent && draft.message.ask === screen.ask.id) send(draft.message);
    }
  } else {
    const state = JSON.stringify({ ...screen, seconds_left: null, problem: null });
    const page = PAGES[screen.page];
    if (state !== drawn) {
      [drawn, room] = [state, null];
      main.replaceChildren(...page(screen).flat().filter(Boolean));
      main.querySelector("h1").focus({ preventScroll: screen.failed > 0 });
    }
  }
  problem.textContent = screen.problem ?? "";
  main.dataset.page = screen.page;
  document.title = say(screen.ask ? "your_turn" : "title");
  document.querySelector("footer").hidden = !["instructions", "lobby", "room"].includes(screen.page);
  tick();
}

function tick() {
  const seconds = Math.max(0, Math.ceil((deadline - Date.now()) / 1000)) || 0;
  clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

document.getElementById("leave").onclick = () => {
  if (confirm(say("confirm_leave"))) send({ do: "leave" });
};
setInterval(tick, 500);
connect(show);
