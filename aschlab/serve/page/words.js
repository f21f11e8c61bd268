// The page's own words, in the study's language.
const words = JSON.parse(document.body.dataset.words);

export const say = (key, blanks = {}) => words[key].replace(/\{(\w+)\}/g, (_, name) => blanks[name]);

// The same with an element, such as the clock, in place of its one blank.
export const around = (key, element) => words[key].split(/(\{\w+\})/).map((part, at) => (at % 2 ? element : part));
