// The browser's half of downloads.py. A request names every file that is wanted and how much of it has come.
// Streamlit repeats it with whatever else it sends, so no other click can displace it.
const BUTTON = '[class*="st-key-download-"]';
const PAUSE_MS = 300;
const SILENCE_MS = 15000;

const wanted = new Map();
const notices = Object.assign(document.createElement("div"), { className: "download-notices" });
let turn = 0;
let answered = 0;
let timer;
let send;

function ask() {
  const files = Object.fromEntries([...wanted].map(([number, { key, received }]) => [number, { key, received }]));
  send("request", { turn: ++turn, files });
  clearTimeout(timer);
  if (wanted.size) timer = setTimeout(askAfterSilence, SILENCE_MS);
}

function askAfterSilence() {
  for (const file of wanted.values()) file.notice.textContent = `${file.name}: waiting for the server…`;
  ask();
}

function want(event) {
  const holder = event.target.closest?.("button")?.closest(BUTTON);
  if (!holder) return;
  event.stopPropagation(); // or Streamlit would redraw the page
  const key = holder.className.match(/st-key-download-(\S+)/)[1];
  if ([...wanted.values()].some((file) => file.key === key && file.link === location.href)) return;
  const notice = Object.assign(document.createElement("div"), { role: "status", textContent: "Preparing the file…" });
  notices.append(notice);
  const file = { key, link: location.href, name: "The file", received: 0, pieces: [], notice };
  wanted.set(`${Date.now()}-${turn}`, file);
  ask();
}

function decoded(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

function save({ name, pieces, notice }) {
  const href = URL.createObjectURL(new Blob(pieces, { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  // The browser may first ask where to save it.
  setTimeout(() => URL.revokeObjectURL(href), 600000);
  notice.remove();
}

function refuse({ name, notice }, reason) {
  const close = Object.assign(document.createElement("button"), { textContent: "Close" });
  close.onclick = () => notice.remove();
  notice.role = "alert";
  notice.replaceChildren(`${name} was not downloaded. ${reason}`, close);
}

function take(number, { name, size, piece, refusal }) {
  const file = wanted.get(number);
  file.name = name ?? file.name;
  if (piece !== undefined) {
    file.pieces.push(decoded(piece));
    file.received += file.pieces.at(-1).length;
  }
  if (refusal !== undefined || file.received === size) {
    wanted.delete(number);
    refusal === undefined ? save(file) : refuse(file, refusal);
  } else {
    const done = size ? `${Math.floor((100 * file.received) / size)}%` : "being made";
    file.notice.textContent = `${file.name}: ${done}…`;
  }
}

document.addEventListener("click", want, true);
// Leaving would end a download that is under way.
addEventListener("beforeunload", (event) => wanted.size && event.preventDefault());

export default function ({ data, parentElement, setStateValue }) {
  send = setStateValue;
  if (notices.parentNode !== parentElement) parentElement.append(notices);
  document.documentElement.dataset.downloads = "ready";
  if (data.turn !== turn || answered === turn) return;
  answered = turn;
  const answers = Object.entries(data.files);
  if (!answers.length) return;
  for (const [number, answer] of answers) take(number, answer);
  clearTimeout(timer);
  // The last request names no file, and lets the server drop them.
  timer = setTimeout(ask, answers.some(([, answer]) => answer.size) ? 0 : PAUSE_MS);
}
