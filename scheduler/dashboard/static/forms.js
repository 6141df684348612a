// A held Enter must not press the button that has taken this one's place on the next page.
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.target.matches("button") && event.preventDefault());

// Back may show this page again just as it was left. Its notices are old by then, and its forms are to act anew.
addEventListener("pagehide", () => ["notice", "refusal"].forEach((id) => byId(id)?.remove()));
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted && performance.getEntriesByType("navigation")[0]?.type !== "back_forward") return;
  byId("notice")?.remove();
  for (const field of document.querySelectorAll("input[name=nonce]")) field.value += crypto.getRandomValues(new Uint32Array(1))[0];
});

// A list with `data-loads` gets that part of the page for what was chosen.
addEventListener("change", async ({ target: list }) => {
  if (!list.dataset.loads) return;
  const chosen = list.value, address = `${location.pathname}?${new URLSearchParams({ [list.name]: chosen })}`;
  history.replaceState(null, "", address);
  const response = await fetch(address, { headers: { "X-Refresh": "1" } }).catch(() => null);
  const part = response && byId(list.dataset.loads, new DOMParser().parseFromString(await response.text(), "text/html"));
  if (part && list.value === chosen) morph(byId(list.dataset.loads), part);
});
