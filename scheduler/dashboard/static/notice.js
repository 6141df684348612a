// Takes an action's notice down once it may be untrue. The server judges one that makes a claim. Any other
// goes when the part of the page that it was about has changed, and good news also after a while.
const NEWS_LASTS = 9000;

function watchNotice(partId) {
  const notice = byId("notice"), shownAt = performance.now();
  if (!notice) return null;
  const gist = (root) => {
    const part = (byId(partId ?? "live", root) ?? root.createElement("p")).cloneNode(true);
    for (const ticking of part.querySelectorAll("time, .ticking, svg")) ticking.remove();
    return part.textContent;
  };
  const then = gist(document);
  notice.lastElementChild.onclick = (event) => {
    event.preventDefault();
    notice.remove();
  };
  return {
    claim: () => (notice.isConnected && notice.dataset.claim) || "",
    review(page, response) {
      const old = notice.querySelector(".good") && performance.now() - shownAt > NEWS_LASTS && !notice.matches(":hover");
      const untrue = notice.dataset.claim ? response.headers.get("X-Claim") === "untrue" : old || gist(page) !== then;
      if (untrue) notice.remove();
    },
  };
}
