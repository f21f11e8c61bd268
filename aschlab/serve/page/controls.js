// The controls for each answer type. Each gives its element, and `get` and `set` for its value.
import { h, hint } from "./elements.js";
import { say } from "./words.js";

let made = 0;

export function control(spec, title) {
  return KINDS[spec.kind](spec, title, `control-${++made}`);
}

function boxes(type, name, labels, optional) {
  const inputs = labels.map(() => h("input", { type, name, required: type === "radio" && !optional }));
  const rows = labels.map((label, at) => h("label", { className: "option" }, inputs[at], label));
  // A radio button cannot be unticked, so an optional field has one more, which gives no value.
  if (optional) rows.push(h("label", { className: "option" }, h("input", { type, name }), say("no_answer")));
  return [inputs, rows];
}

const words = (text) => h("span", { dir: "auto" }, text);
const optionsOf = (spec) => spec.options.map((name, at) => words(at === spec.own ? say("own_option", { name }) : name));
const spelled = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
const group = (title, ...children) => h("fieldset", {}, h("legend", {}, title), ...children);

function oneOf(element, inputs, first) {
  return {
    element,
    get: () => {
      const at = inputs.findIndex((input) => input.checked);
      return at < 0 ? null : first + at;
    },
    set: (value) => inputs.forEach((input, at) => (input.checked = first + at === value)),
  };
}

function typed(input, title, help) {
  return {
    element: h("div", { className: "field" }, h("label", { htmlFor: input.id }, title), help && hint(help), input),
    get: () => input.value,
    set: (value) => (input.value = typeof value === "string" ? value : ""),
  };
}

const KINDS = {
  choice(spec, title, name) {
    const [inputs, rows] = boxes("radio", name, optionsOf(spec), spec.optional);
    return oneOf(group(title, rows), inputs, 0);
  },

  pick(spec, title, name) {
    const [inputs, rows] = boxes("checkbox", name, optionsOf(spec));
    return {
      element: group(title, hint(say(spec.least < spec.count ? "choose_between" : "choose", spec)), rows),
      get: () => inputs.flatMap((input, at) => (input.checked ? [at] : [])),
      set: (value) => inputs.forEach((input, at) => (input.checked = Array.isArray(value) && value.includes(at))),
    };
  },

  scale(spec, title, name) {
    const points = Array.from({ length: spec.max - spec.min + 1 }, (_, at) => spec.min + at);
    const labels = points.map((point) =>
      h("span", {}, h("b", {}, String(point)), spec.labels[point] && h("small", {}, ` ${spec.labels[point]}`)),
    );
    const [inputs, rows] = boxes("radio", name, labels, spec.optional);
    const layout = Object.keys(spec.labels).length ? "scale labeled" : "scale";
    return oneOf(group(title, h("div", { className: layout }, rows)), inputs, spec.min);
  },

  // A box of the type "number" would read by the browser's language, and drop the signs that it does not expect.
  number(spec, title, id) {
    const input = h("input", { id, type: "text", className: "number", autocomplete: "off", required: !spec.optional });
    if (spec.whole && spec.min !== null && spec.min >= 0) input.inputMode = "numeric";
    const labels = Object.entries(spec.labels).map(([point, text]) => ` ${point} = ${text}.`);
    const box = typed(input, title, spec.hint + labels.join(""));
    const reading = h("p", { className: "hint reading", role: "status" });
    input.oninput = () => {
      const text = input.value.normalize("NFKC").trim();
      const [found, sign, whole = "0", part] = text.match(spec.pattern) ?? [];
      const decimals = part?.replace(/0+$/, "");
      const number = sign + whole.replace(/\D/g, "") + (decimals ? spec.point + decimals : "");
      reading.textContent = found && number !== text ? say("read_as", { number }) : "";
    };
    box.element.append(reading);
    return {
      ...box,
      set(value) {
        box.set(value);
        input.oninput();
      },
    };
  },

  text(spec, title, id) {
    const input = spec.long ? h("textarea", { rows: 3 }) : h("input", { type: "text", autocomplete: "off" });
    Object.assign(input, { id, required: !spec.optional, maxLength: spec.most, dir: "auto" });
    return typed(input, title, spec.wanted && say("wanted", spec));
  },

  // Only the chosen action's fields are in the page, so the others' cannot hold the form back.
  actions(spec, title, name) {
    const labels = spec.actions.map((one) =>
      h("span", { dir: "auto" }, spelled(one.name), one.description && [h("br"), h("small", {}, one.description)]),
    );
    const [inputs, rows] = boxes("radio", name, labels);
    const menu = oneOf(group(title, rows), inputs, 0);
    const forms = spec.actions.map((one) => control(one.form));
    const chosen = h("div");
    const show = () => chosen.replaceChildren(forms[menu.get()]?.element ?? "");
    menu.element.onchange = show;
    return {
      element: h("div", {}, menu.element, chosen),
      get: () => ({ action: menu.get(), fields: forms[menu.get()]?.get() }),
      set(value) {
        menu.set(value?.action);
        forms[menu.get()]?.set(value?.fields);
        show();
      },
    };
  },

  fields(spec) {
    const parts = spec.fields.map((field) => {
      const name = spelled(field.name);
      const title = field.optional ? say("optional", { name }) : name;
      return [field.name, control(field, field.heard ? say("heard", { name: title }) : title)];
    });
    return {
      element: h("div", {}, parts.map(([, part]) => part.element)),
      get: () => Object.fromEntries(parts.map(([name, part]) => [name, part.get()])),
      set: (value) => parts.forEach(([name, part]) => part.set(value?.[name])),
    };
  },
};
