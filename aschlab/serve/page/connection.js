// Keeps a socket to the server open, and remembers this browser's token and unsent answer.
const query = new URLSearchParams(location.search);
const link = {
  id: query.get("PROLIFIC_PID") ?? query.get("id") ?? "",
  study: query.get("STUDY_ID") ?? "",
  session: query.get("SESSION_ID") ?? "",
};
const SILENCE = 25_000;
const key = `aschlab ${location.pathname} ${link.id}`;

export const kept = {};
try {
  Object.assign(kept, JSON.parse(localStorage.getItem(key)));
} catch {
  // The browser blocks storage. The page still works until it is closed.
}

export function keep(changes) {
  Object.assign(kept, changes);
  try {
    localStorage.setItem(key, JSON.stringify(kept));
  } catch {
    // As above.
  }
}

let socket;

export function send(message) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

// `show` gets each screen, and whether it is the first on its socket.
export function connect(show) {
  const address = new URL("socket", location.href);
  address.protocol = address.protocol.replace("http", "ws");
  const own = (socket = new WebSocket(address));
  let last, watchdog;

  function again() {
    clearTimeout(watchdog);
    removeEventListener("offline", again);
    own.onclose = own.onmessage = own.onopen = null;
    own.close();
    if (last?.page === "ended" || (last?.page === "notice" && !last.retry)) return;
    document.getElementById("offline").hidden = last?.page === "notice";
    setTimeout(() => connect(show), last?.retry ? 5000 : 500 + 1000 * Math.random());
  }

  watchdog = setTimeout(again, SILENCE);
  addEventListener("offline", again);
  own.onclose = again;
  own.onopen = () => send({ ...link, token: kept.token });
  own.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(again, SILENCE);
    const screen = JSON.parse(data);
    if (!screen.page) return;
    document.getElementById("offline").hidden = true;
    if (screen.token && screen.page !== last?.page) keep({ token: screen.token });
    const first = !last;
    last = screen;
    show(screen, first);
  };
}
