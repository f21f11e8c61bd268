// Builds elements. Children that are text become text nodes, so nobody's words are ever read as markup.
export function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const prose = (text) => text && h("p", { className: "prose", dir: "auto" }, text);
export const hint = (...children) => h("p", { className: "hint" }, ...children);
