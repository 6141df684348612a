for (const input of document.querySelectorAll("input[data-guess-zone]")) {
  input.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}
