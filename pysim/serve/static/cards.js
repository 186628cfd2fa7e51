// An explanation as a card. Users' texts only ever become text nodes.

const NEAR_FROM = 0.5; // a weaker match is not marked
const MOST_WORDS = 30;
const CHINESE = await (await fetch("static/chinese.json")).json();

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  for (const child of children) made.append(child);
  return made;
}

export function translate(labelled) {
  labelled.textContent = labelled.dataset[document.documentElement.lang];
  return labelled;
}

export function bilingual(zh, en) {
  const made = element("span", "");
  Object.assign(made.dataset, { zh, en });
  return translate(made);
}

const label = (name) => bilingual(CHINESE[name] ?? name, name);
const conflicts = (why) => [...why.conflicts, why.substitution?.factor < 0.995 && why.substitution].filter(Boolean);
// Spans count code points, and a string's own indexes do not.
const quoted = (characters, span) => (span ? characters.slice(...span).join("") : "–");

function marked(why, side, characters) {
  const kinds = characters.map(() => "");
  const own = why[`words_${side}`];
  for (const word of own ?? why.words_a) {
    const span = own ? word.span : word.match_span;
    if (span && word.similarity >= NEAR_FROM) kinds.fill(word.source === "same" ? "same" : "near", ...span);
  }
  for (const each of conflicts(why)) if (each[`span_${side}`]) kinds.fill("conflict", ...each[`span_${side}`]);
  const line = Object.assign(element("p", "text"), { lang: "zh" });
  for (let start = 0, end = 0; start < kinds.length; start = end) {
    while (kinds[end] === kinds[start]) end++;
    const piece = quoted(characters, [start, end]);
    line.append(kinds[start] ? element("mark", kinds[start], piece) : piece);
  }
  return line;
}

function workings(why, a, b) {
  const row = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const terms = Object.keys(why.weights).flatMap((name) => [label(name), ` ${why[name].toFixed(2)}　`]);
  const heaviest = new Set([...why.words_a].sort((x, y) => y.weight - x.weight).slice(0, MOST_WORDS));
  // Several words may come of one span: 三天 is 3 and 天.
  const isShared = (word) => why.words_a.some((other) => other !== word && other.span[0] === word.span[0]);
  const names = (word) => (isShared(word) ? [word.word, word.match ?? "–"] : [quoted(a, word.span), quoted(b, word.match_span)]);
  const rows = why.words_a.filter((word) => heaviest.has(word)).map((word) =>
    row("td", [...names(word), word.similarity.toFixed(2), `${Math.round(100 * word.weight)}%`]));
  const table = element("table", "", row("th", ["word", "best match", "similarity", "weight"].map(label)), ...rows);
  return element("details", "", element("summary", "", bilingual("逐词明细", "Word by word")), table, element("p", "", ...terms));
}

function outline(score, by, ...body) {
  const figure = (score === 1 ? 1 : Math.min(score, 0.999)).toFixed(3); // only equal texts show as 1
  return element("article", "", element("div", "score", figure, element("small", "", label(by))), element("div", "", ...body));
}

export function card(why, by, sides, notes = []) {
  const texts = { a: Array.from(why.text_a), b: Array.from(why.text_b) };
  const blamed = (each) => ["a", "b"].filter((side) => each[`span_${side}`]).map((side) => quoted(texts[side], each[`span_${side}`]));
  const named = conflicts(why).map((each) => element("p", "named", bilingual("冲突：", "Conflict: "), label(each.kind),
    `　${blamed(each).join(" / ")}　× ${each.factor.toFixed(2)}`));
  const details = Object.assign(workings(why, texts.a, texts.b), { open: sides.length > 1 });
  return outline(why.score, by, ...sides.map((side) => marked(why, side, texts[side])), ...named,
    ...notes.map((note) => element("p", "note", note)), details);
}

export function plainCard(score, by, text, notes) {
  return outline(score, by, element("p", "text", text), ...notes.map((note) => element("p", "note", note)));
}
