// Shows the researcher who is where, and how full the cells are.
import { h, hint } from "./elements.js";

const main = document.querySelector("main");
const link = new URL("..", location.href).href; // as this browser reaches it, which may be through a proxy
let drawn;

function table(titles, rows) {
  const head = h("thead", {}, h("tr", {}, titles.map((title) => h("th", { scope: "col" }, title))));
  const cells = (row) => row.map((cell, at) => {
    const element = h("td", {}, cell);
    element.dataset.title = titles[at];
    return element;
  });
  return h("table", {}, head, h("tbody", {}, rows.map((row) => h("tr", {}, cells(row)))));
}

function removeButton(person) {
  const onclick = () => {
    if (confirm(`Remove ${person}? This cannot be undone.`)) update(`remove/${person}`, "POST");
  };
  return h("button", { id: `remove-${person}`, className: "plain", ariaLabel: `Remove ${person}`, onclick }, "Remove");
}

function draw(state) {
  const active = state.people.filter((one) => !one.ended);
  const cost = state.cost === null ? "an unknown cost" : `$${state.cost.toFixed(2)}`;
  const people = [...active, ...state.people.filter((one) => one.ended)].map((one) => [
    one.person,
    one.platform_id,
    one.where,
    one.ended ? "" : one.connected ? "connected" : h("b", { className: "away" }, "away"),
    one.party,
    one.cell,
    ...(state.pays ? [one.bonus] : []),
    !one.ended && removeButton(one.person),
  ]);
  const cells = state.cells.map((one) => [
    one.cell,
    h("progress", { value: one.done + one.invalid, max: one.planned, ariaLabel: one.cell }),
    ...[one.playing, one.done, one.invalid, one.planned],
  ]);
  const problems = Object.entries(state.problems);
  document.title = `Monitor: ${state.name}`;
  const focused = document.activeElement.id;
  main.replaceChildren(
    h("h1", {}, `Monitor: ${state.name}`),
    h("p", { className: state.open ? "" : "problem", role: "status" }, state.state),
    h("p", {}, "Participants' link: ", h("a", { href: link }, link)),
    hint(
      `${active.length} taking part, ${state.people.length - active.length} ended. `,
      `Model calls since the server started: ${state.calls}, at ${cost}.`,
    ),
    h("h2", {}, "Participants"),
    people.length
      ? table(["Person", "Platform id", "Where", "Page", "Party", "Cell", ...(state.pays ? ["Bonus"] : []), ""], people)
      : hint("Nobody has come yet."),
    ...(problems.length ? [h("h2", {}, "Trials that broke off"), table(["Party", "Reason"], problems)] : []),
    h("h2", {}, "Trials by cell"),
    table(["Cell", "Progress", "Playing", "Done", "Invalid", "Planned"], cells),
    h("h2", {}, "Completion codes"),
    table(["Ending", "Code"], Object.entries(state.codes)),
  );
  if (focused) document.getElementById(focused)?.focus();
}

async function update(path, method = "GET") {
  const text = await fetch(`${location.pathname}/${path}`, { method })
    .then((reply) => (reply.ok ? reply.text() : null))
    .catch(() => null);
  document.getElementById("offline").hidden = text !== null;
  if (text !== null && text !== drawn) draw(JSON.parse((drawn = text)));
}

update("state");
setInterval(() => update("state"), 1500);
