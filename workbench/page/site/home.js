// The site's first page.

import { box, make } from "../public/dom.js";
import { EXAMPLES, addressOf } from "./examples.js";

const cards = EXAMPLES.map((example) => {
  const link = make("a", { href: addressOf(example) }, make("b", {}, example.title), example.about);
  return make("li", {}, link);
});
box("examples").replaceChildren(...cards);
