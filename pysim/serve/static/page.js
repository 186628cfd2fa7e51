// The forms, and the requests that they make.

import { bilingual, card, plainCard, translate } from "./cards.js";

const SHOWN = 10;
const byId = (id) => document.getElementById(id);
const tabs = [...document.querySelectorAll("nav button")];
let key = ""; // kept nowhere else
let latest = 0; // a slow reply must not replace a later one
let hasIndex = true;
let hasChosenScore = false;

function setLanguage(language) {
  document.documentElement.lang = language;
  document.querySelectorAll("[data-zh]").forEach(translate);
}

// A long id would be rounded.
const exactly = (name, value, context) => (Number.isInteger(value) && !Number.isSafeInteger(value) && context?.source) || value;

async function ask(path, body) {
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const reply = await fetch(path, body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers });
  const { status } = reply, text = await reply.text();
  const isOurs = reply.headers.get("Content-Type") === "application/json"; // and not a proxy's
  const answer = isOurs ? JSON.parse(text, exactly) : { message: `${status} ${reply.statusText}` };
  byId("reference").hidden ||= status === 401; // that page cannot send a key
  byId("unlock").hidden = status !== 401;
  if (!reply.ok) throw Object.assign(new Error(answer.message), { status });
  return answer;
}

// A text may be too long to explain, and still has its score.
const explained = (query, text, score, by, notes) => ask("v1/explain", { a: query, b: text, by }).then(
  (why) => card(why, by, ["b"], notes),
  (error) => plainCard(score, by, [text].flat().join(" "), [...notes, error.message]));

function notesOf({ id, metadata }) {
  const fields = typeof metadata === "object" ? Object.entries(metadata ?? {}) : [["metadata", metadata]];
  return [["id", id], ...fields].map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`);
}

// Each gives its cards, and anything to say above them.
const jobs = {
  async compare({ a, b, by }) {
    return [[card(await ask("v1/explain", { a, b, by }), by, ["a", "b"])]];
  },
  async rerank({ query, passages }) {
    const documents = passages.split(/\r?\n/).filter((line) => line.trim());
    const { results } = await ask("v1/rerank", { query, documents, top_n: SHOWN });
    const cards = results.map(({ index, relevance_score }) => explained(query, documents[index], relevance_score, "relevance", []));
    const count = documents.length;
    return [await Promise.all(cards), count > SHOWN && bilingual(`共 ${count} 段，显示前 ${SHOWN} 段。`, `The best ${SHOWN} of ${count}.`)];
  },
  async search({ query, by }) {
    if (!hasIndex) return [[], bilingual("此服务没有索引。请用 --index 目录 启动。", "This server has no index. Start it with --index FOLDER.")];
    const { hits } = await ask("v1/search", { query, by, k: SHOWN });
    return [await Promise.all(hits.filter((hit) => hit.score > 0).map((hit) => explained(query, hit.text, hit.score, by, notesOf(hit))))];
  },
};

function show(cards, message, isError) {
  byId("results").replaceChildren(...cards);
  byId("status").replaceChildren(message || (cards.length ? "" : bilingual("没有结果。", "Nothing found.")));
  byId("status").className = isError ? "error" : "";
  byId("legend").hidden = !cards.length;
}

function describe(error) {
  if (error.status === 401) return key ? bilingual("密钥不对。", "That is not the key.") : bilingual("请先输入密钥。", "Enter the key first.");
  return error.status ? error.message : bilingual("连不上服务。", "The server cannot be reached.");
}

function adopt({ texts, by }) {
  hasIndex = texts !== null;
  if (by && !hasChosenScore) byId("search").by.value = by;
}

async function run() {
  const form = document.querySelector("#forms form:not([hidden])"), turn = ++latest;
  byId("results").ariaBusy = true;
  const outcome = await ask("v1/info")
    .then(adopt)
    .then(() => jobs[form.id](Object.fromEntries(new FormData(form))))
    .catch((error) => [[], describe(error), true]);
  if (turn !== latest) return;
  show(...outcome);
  byId("results").ariaBusy = false;
}

for (const tab of tabs) {
  tab.onclick = () => {
    for (const each of tabs) [each.ariaPressed, byId(each.value).hidden] = [each === tab, each !== tab];
    run();
  };
}
document.onsubmit = (event) => {
  event.preventDefault();
  if (event.target.id === "unlock") key = event.target.key.value.trim().replace(/[^!-~]/g, "?"); // a header takes no other
  run();
};
byId("search").by.onchange = () => (hasChosenScore = true);
byId("language").onclick = () => setLanguage(document.documentElement.lang === "zh" ? "en" : "zh");
setLanguage(navigator.language.startsWith("zh") ? "zh" : "en");
run();
