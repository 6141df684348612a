const EVERY = 5000, PATIENCE = 8000;
const byId = (id, root = document) => root.getElementById(id);

// A sign-in link carries its token after the #, which a browser sends to no server and no proxy.
function signInFromLink() {
  if (!byId("token") || !location.hash.startsWith("#token=")) return;
  const token = location.hash.slice("#token=".length);
  history.replaceState(null, "", location.pathname + location.search);
  byId("token").value = decodeURIComponent(token);
  byId("token").form.submit();
}

// The server writes every time in this zone.
function tellZone() {
  const cookie = `scheduler_browser_zone=${encodeURIComponent(Intl.DateTimeFormat().resolvedOptions().timeZone)}`;
  const told = () => document.cookie.split("; ").includes(cookie);
  if (told()) return;
  const path = document.querySelector(".brand").pathname.replace(/(.)\/$/, "$1");
  document.cookie = `${cookie}; path=${path}; max-age=31536000; samesite=lax`;
  if (told() && byId("hold") && !byId("notice")) location.reload();
}

// Changes only what differs, so that focus, typing, selection and a screen reader's place survive.
// A form that would now do something else is replaced, never changed under the operator's finger.
function morph(old, fresh) {
  if (old.isEqualNode(fresh) || old.matches?.("input[name=once], input[name=nonce]")) return;
  const identity = (node) => [node.nodeName, node.getAttribute?.("id"), node.getAttribute?.("action")].join();
  if (old.nodeType !== Node.ELEMENT_NODE || identity(old) !== identity(fresh)) return old.replaceWith(fresh);
  for (const { name } of [...old.attributes]) {
    if (name !== "open" && name !== "tabindex" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);

  const named = new Map([...old.children].filter((child) => child.id).map((child) => [child.id, child]));
  const staying = new Set([...fresh.children].map((child) => named.get(child.id)));
  let position = 0;
  for (const child of [...fresh.childNodes]) {
    const match = named.get(child.id);
    while (match?.isConnected && old.childNodes[position] !== match) old.childNodes[position].remove();
    const current = old.childNodes[position++];
    if (!current || (current !== match && staying.has(current))) old.insertBefore(child, current ?? null);
    else morph(current, child);
  }
  while (old.childNodes[position]) old.lastChild.remove();
}

function setTrouble(text) {
  const asOf = byId("as-of").textContent;
  const message = text && `${text} What you see is from ${asOf} and may be out of date.`;
  if (byId("trouble").textContent !== message) byId("trouble").textContent = message;
  document.body.classList.toggle("stale", Boolean(text));
  if (text) document.title = `No contact · ${document.title.split(" · ").pop()}`;
}

async function refresh() {
  try {
    const signal = AbortSignal.timeout(PATIENCE);
    const response = await fetch(location.href, { headers: { "X-Refresh": "1", "X-Claim": notice?.claim() ?? "" }, signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (byId("token", page)) return setTrouble("You have been signed out. Reload the page to sign in.");
    // A proxy's page, whatever its status, is not the server.
    if (!byId("live", page)) throw new Error("not the dashboard");
    if (!byId("hold").checked) {
      notice?.review(page, response);
      for (const id of ["live", "as-of", "as-of-utc"]) if (byId(id) && byId(id, page)) morph(byId(id), byId(id, page));
      document.title = page.title;
    }
    setTrouble("");
  } catch {
    setTrouble("Lost contact with the server. Still trying.");
  }
}

async function keepFresh() {
  for (;;) {
    await new Promise((resolve) => {
      setTimeout(resolve, EVERY);
      document.onvisibilitychange = resolve;
    });
    if (!document.hidden) await refresh();
  }
}

tellZone();
addEventListener("submit", rememberPlace);
addEventListener("submit", rememberTyping);
restoreTyping();
const notice = watchNotice(returnToPlace());
addEventListener("hashchange", signInFromLink);
signInFromLink();
if (byId("hold")) keepFresh();
