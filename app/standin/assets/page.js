// @ts-check

/**
 * Redraws the live part of the page when the server's version of it changes.
 * @param {HTMLElement} live
 * @returns {Promise<void>}
 */
async function follow(live) {
  let shown = live.innerHTML;
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 700));
    const response = await fetch(location.pathname);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("live");
    if (fresh && fresh.innerHTML !== shown) {
      shown = fresh.innerHTML;
      live.replaceChildren(...fresh.childNodes);
    }
  }
}

/**
 * Keeps the chosen user from one page to the next.
 * @param {HTMLSelectElement} chooser
 * @returns {void}
 */
function remember(chooser) {
  const chosen = sessionStorage.getItem("user");
  for (const option of chooser.options) {
    option.selected ||= option.value === chosen;
  }
  chooser.addEventListener("change", () => sessionStorage.setItem("user", chooser.value));
}

const live = document.getElementById("live");
if (live) follow(live).catch(() => document.body.classList.add("stopped"));

const chooser = document.querySelector("select");
if (chooser) remember(chooser);
