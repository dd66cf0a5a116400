// Texts and labels enter the page as text nodes alone, never as markup.
const $ = (id) => document.getElementById(id);
const percent = (share) => `${(100 * share).toFixed(2)}%`;
const signed = (effect) => `${effect > 0 ? "+" : ""}${effect.toFixed(2)}`;
const UNSURE_BELOW = 0.7;
// For each note: the verdict, and the reason for it.
const NOTES = {
  "no known words": ["None of these", "This text has no known words."],
  unfamiliar: ["None of these", "This text is unfamiliar: it is unlike the training texts."],
  "low confidence": ["Unsure", "The confidence is low, so check this label."],
  "given for recall": ["", "The model's rule gives this label so that few such texts are missed."],
};
let latest = 0;

async function call(path, body) {
  const headers = { "Content-Type": "application/json" };
  const token = $("token").value.trim();
  if (/[^!-~]/.test(token)) {
    throw new Error("That token is wrong. A token has only ASCII characters, and no spaces.");
  }
  if (token) headers.Authorization = `Bearer ${token}`;
  const method = body ? "POST" : "GET";
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The service does not answer. Check that it is still running.");
  });
  if (response.status === 401) {
    $("token-field").hidden = false;
    throw new Error(token ? "That token is wrong." : "This service needs its token.");
  }
  const answer = await response.json().catch(() => ({ detail: response.statusText }));
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

function fill(id, rows) {
  $(id).replaceChildren();
  for (const cells of rows) {
    const row = $(id).insertRow();
    for (const cell of cells) row.insertCell().textContent = cell;
  }
}

function highlight(text, words) {
  const characters = [...text]; // spans count code points
  const strongest = Math.max(...words.map((word) => Math.abs(word.effect)));
  const spans = words.flatMap((word) => word.spans.map((span) => [...span, word.effect]));
  let done = 0;
  $("marked").replaceChildren();
  for (const [start, end, effect] of spans.sort((a, b) => a[0] - b[0])) {
    const mark = document.createElement("mark");
    mark.className = effect > 0 ? "for" : "against";
    mark.title = signed(effect);
    mark.style.setProperty("--depth", 0.05 + (0.45 * Math.abs(effect)) / strongest);
    mark.textContent = characters.slice(start, end).join("");
    $("marked").append(characters.slice(done, start).join(""), mark);
    done = end;
  }
  if (done < characters.length) $("marked").append(characters.slice(done).join(""));
}

function show(text, why, answer) {
  const { top, confidence, familiarity } = answer;
  const note = answer.note ?? (confidence < UNSURE_BELOW ? "low confidence" : null);
  const [verdict, reason] = NOTES[note] ?? ["", ""];
  $("verdict").textContent = verdict;
  $("guess").hidden = !verdict;
  $("prediction").textContent = top[0].label;
  $("confidence").textContent = percent(confidence);
  $("familiarity").textContent = familiarity === undefined ? "" : `Familiarity: ${percent(familiarity)}.`;
  $("note").textContent = [
    reason,
    why.prediction !== top[0].label && `The words below explain ${why.prediction}, the likeliest class.`,
    why.truncated && "Words were sought only in the start of this long text.",
  ].filter(Boolean).join(" ");
  highlight(text, [...why.words_for, ...why.words_against]);
  fill("for", why.words_for.map((word) => [word.word, signed(word.effect)]));
  fill("against", why.words_against.map((word) => [word.word, signed(word.effect)]));
  fill("classes", top.map((each) => [each.label, percent(each.confidence)]));
  fill("members", why.members.map((m) => [m.member, m.vote, percent(m.confidence), percent(m.weight)]));
}

async function describeModel() {
  const model = await call("model");
  const name = model.version.split(/[\\/]/).at(-1);
  $("name").textContent = ` on ${name}`;
  document.title = `wec: ${name}`;
  $("model").textContent =
    `Model ${model.version}, fingerprint ${model.model}: ${model.classes.length} classes, ` +
    `${percent(model.held_out.accuracy)} held-out accuracy.`;
}

$("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = $("text").value;
  const turn = ++latest;
  let problem = "";
  $("result").hidden = true;
  $("error").textContent = "";
  $("waiting").textContent = "Classifying…";
  try {
    if (!/[^\s\p{Cc}\p{Cf}]/u.test(text)) throw new Error("Type a text first.");
    const [why, answer] = await Promise.all([
      call("explain", { text }),
      call("predict", { text, top_k: 5, scores: true }),
      describeModel(),
    ]);
    if (turn === latest) show(text, why, answer);
  } catch (error) {
    problem = error.message;
  }
  if (turn !== latest) return;
  $("waiting").textContent = "";
  $("error").textContent = problem;
  $("result").hidden = Boolean(problem);
});

$("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("form").requestSubmit();
});

describeModel().catch((error) => ($("error").textContent = error.message));
