// An action loads a new page. This puts the operator back where they pressed its button.
const PLACE = "scheduler-place";
const CONTROLS = "button, a[href]";

function rememberPlace({ target: form, submitter }) {
  const button = submitter ?? form.querySelector("button");
  if (form.method !== "post" || !button) return;
  // Without this script, the fragment is what keeps the place.
  for (const back of form.querySelectorAll("input[name=back]")) back.value = back.value.split("#")[0];
  const around = [];
  for (let node = button; (node = node.parentElement); ) {
    const id = node.getAttribute("id");
    if (id) around.push({ id, index: [...node.querySelectorAll(CONTROLS)].indexOf(button), top: node.getBoundingClientRect().top });
  }
  const place = { path: location.pathname, at: Date.now(), scroll: scrollY, top: button.getBoundingClientRect().top, around };
  sessionStorage.setItem(PLACE, JSON.stringify(place));
}

// Returns the id of the row or card that the action was in, if the page still has it.
function returnToPlace() {
  if (!byId("live")) return;
  const place = JSON.parse(sessionStorage.getItem(PLACE));
  sessionStorage.removeItem(PLACE);
  const answer = byId("refusal") ?? byId("live").querySelector("[autofocus]");
  if (answer) return void answer.focus();
  if (place?.path !== location.pathname || Date.now() - place.at > 60_000) return;
  const near = place.around.find(({ id }) => byId(id));
  if (!near) return;
  const part = byId(near.id), same = near === place.around[0];
  const button = same && part.querySelectorAll(CONTROLS)[near.index];
  // Where its row has gone, the button now in its place would act on something else.
  const target = button && button.checkVisibility() && button.matches("button") ? button : part;
  if (target === part) part.tabIndex = -1;
  target.focus({ preventScroll: true });
  const moved = target.getBoundingClientRect().top - (target === part ? near.top : place.top);
  if (place.scroll) scrollBy(0, moved);
  return near.id;
}
