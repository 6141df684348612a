for (const input of document.querySelectorAll("input[data-guess-zone]")) {
  input.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

// On a phone, a long name pushes the price out of the closed list.
const price = document.getElementById("price");
if (price) {
  const mentor = price.closest("form").elements.mentor_id;
  const show = () => (price.textContent = `Price: ${JSON.parse(price.dataset.rates)[mentor.selectedIndex]}`);
  mentor.addEventListener("change", show);
  show();
}

// A report's time is chosen from the list or written as a cron, and whichever came last counts.
for (const box of document.querySelectorAll("input[name=cron]")) {
  const list = box.form.elements.preset;
  list.addEventListener("change", () => list.value && (box.value = ""));
  box.addEventListener("input", () => box.value.trim() && (list.value = ""));
}

// Back may bring the page from the browser's memory, with a notice that is no longer news.
addEventListener("pagehide", () => document.getElementById("notice")?.remove());
