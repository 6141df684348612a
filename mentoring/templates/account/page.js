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
