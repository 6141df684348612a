// A form that came after its sign-in had ended is filled in again once the operator is back. It is not sent.
const UNSENT = "scheduler-unsent";
const typedInto = (form) => [...form.querySelectorAll("select, textarea, input:not([type=hidden], [type=file], [type=password])")];
const ticks = (field) => field.type === "checkbox" || field.type === "radio";

function rememberTyping({ target: form }) {
  if (form.method !== "post" || !byId("live")) return;
  // What the operator left alone may have changed by the time they are back.
  const edited = (field) =>
    field.options ? !field.selectedOptions[0]?.defaultSelected : ticks(field) ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
  const fields = typedInto(form).filter((field) => byId("refusal") || edited(field));
  const typed = fields.map(({ name, value, checked }) => ({ name, value, checked }));
  sessionStorage.setItem(UNSENT, JSON.stringify({ action: form.getAttribute("action"), typed }));
}

function restoreTyping() {
  const kept = JSON.parse(sessionStorage.getItem(UNSENT));
  if (!kept) return;
  if (byId("token") && new URLSearchParams(location.search).has("unsent")) {
    return sessionStorage.setItem(UNSENT, JSON.stringify({ ...kept, turnedAway: true }));
  }
  sessionStorage.removeItem(UNSENT);
  const form = kept.turnedAway && [...document.forms].find((each) => each.getAttribute("action") === kept.action);
  if (!form) return;
  form.closest("details")?.setAttribute("open", "");
  for (const { name, value, checked } of kept.typed) {
    for (const field of typedInto(form).filter((each) => each.name === name)) {
      if (!ticks(field)) field.value = value;
      else if (field.value === value) field.checked = checked;
    }
  }
}
