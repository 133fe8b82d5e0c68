// Tell a click on a row from the selecting of its text.

const DOUBLE_CLICK = 300; // ms
const STEADY_HAND = 3; // pixels

// A click on text waits, as it may be the first of a double click. A slower second one undoes it.
function onRowClick(row, toggle) {
  let [pressed, timer, toggled] = [null, null, false];
  row.onmousedown = (event) => {
    pressed = event;
    if (event.detail < 2) return;
    clearTimeout(timer);
    if (toggled) toggle();
    toggled = false;
  };
  row.onclick = (event) => {
    const byPointer = event.detail > 0 && pressed;
    const dragged = byPointer && Math.hypot(event.x - pressed.x, event.y - pressed.y) > STEADY_HAND;
    toggled = false;
    if ((dragged || event.shiftKey) && !getSelection().isCollapsed) return;
    if (!event.target.closest(".text")) toggle();
    else if (event.detail < 2) {
      timer = setTimeout(() => {
        toggled = true;
        toggle();
      }, DOUBLE_CLICK);
    }
  };
}
