// Navigation, theme, hints and keys. Named so that it loads before the pages' own scripts.
(() => {
  const root = document.documentElement;
  const FILTERS = ["analysis", "coils", "phones"];
  let visits = 0;
  let rendered = null; // the address that the server last drew

  const address = () => ({ href: location.pathname + location.search, count: visits });
  const announce = (name) => document.dispatchEvent(new CustomEvent(`polytract:${name}`));

  // Modules run once all their imports have come, which may be after the first page has.
  const modulesRun = new Promise((done) => document.addEventListener("DOMContentLoaded", done));
  const painted = () => modulesRun.then(() => new Promise(requestAnimationFrame));

  function withParams(href, params) {
    const url = new URL(href, location.href);
    for (const [key, value] of Object.entries(params)) {
      if (value === null || value === undefined || value === "") url.searchParams.delete(key);
      else url.searchParams.set(key, value);
    }
    // Commas part the items of a list, and read better bare.
    return url.pathname + url.search.replaceAll("%2C", ",");
  }

  function visit() {
    announce("leave");
    hideHint();
    root.dataset.state = "loading";
    visits += 1;
    window.dash_clientside.set_props("address", { data: address() });
  }

  /** Show another address, as a new entry in the history. */
  function go(href) {
    history.replaceState({ scrolled: document.getElementById("page").scrollTop }, "");
    history.pushState(null, "", href);
    visit();
  }

  /** Note a change that the page has drawn itself. Nothing is asked of the server. */
  function remember(params) {
    history.replaceState(null, "", withParams(location.href, params));
  }

  /** Links in the bars were written for the address as it was; the page may have moved on since. */
  function upToDate(link) {
    if (!rendered || !link.closest("#top nav, #filters")) return link.href;
    const now = new URLSearchParams(location.search);
    const target = new URL(link.href);
    if (link.closest("#top") || target.pathname !== rendered.pathname) {
      const moved = FILTERS.filter((key) => now.get(key) !== rendered.searchParams.get(key));
      return withParams(link.href, Object.fromEntries(moved.map((key) => [key, now.get(key)])));
    }
    const keys = [...target.searchParams.keys(), ...rendered.searchParams.keys()];
    const own = keys.filter((key) => target.searchParams.get(key) !== rendered.searchParams.get(key));
    return withParams(location.href, Object.fromEntries(own.map((key) => [key, target.searchParams.get(key)])));
  }

  /** What the page's form holds, so that choosing an option loses nothing that was typed. */
  function typed() {
    const form = document.querySelector("#page form");
    return form?.checkValidity() ? Object.fromEntries(new FormData(form)) : {};
  }

  function setTheme(theme) {
    root.dataset.theme = theme;
    announce("theme");
  }

  const actions = {
    theme() {
      setTheme(root.dataset.theme === "dark" ? "light" : "dark");
      localStorage.setItem("polytract-theme", root.dataset.theme);
    },
    help() {
      const help = document.getElementById("help");
      if (help.open) help.close();
      else help.showModal();
    },
    async copy(button) {
      const text = button.dataset.text ?? location.href;
      // Browsers keep the clipboard from pages that are served over plain HTTP.
      if (!navigator.clipboard) return void prompt("Copy this:", text);
      await navigator.clipboard.writeText(text);
      showHint(button, "Copied");
    },
  };

  const hint = Object.assign(document.createElement("div"), { id: "hint", role: "tooltip" });
  hint.hidden = true;
  document.body.append(hint);

  function showHint(target, text) {
    hint.textContent = text;
    hint.hidden = false;
    const box = target.getBoundingClientRect();
    const below = box.bottom + 6 + hint.offsetHeight < innerHeight;
    hint.style.left = `${Math.max(8, Math.min(box.left, innerWidth - hint.offsetWidth - 8))}px`;
    hint.style.top = `${below ? box.bottom + 6 : box.top - hint.offsetHeight - 6}px`;
  }

  function hideHint() {
    hint.hidden = true;
  }

  function closeMenus(except) {
    for (const menu of document.querySelectorAll("details.menu[open]")) {
      if (menu !== except) menu.open = false;
    }
  }

  for (const type of ["mouseover", "focusin"]) {
    document.addEventListener(type, ({ target }) => {
      const hinted = target.closest?.("[data-hint]");
      if (hinted) showHint(hinted, hinted.dataset.hint);
      else hideHint();
    });
  }

  document.addEventListener("pointerup", hideHint);

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    const menu = event.target.closest("details.menu");
    closeMenus(link && !menu?.classList.contains("stays-open") ? null : menu);
    const button = event.target.closest("[data-action]");
    if (button) return actions[button.dataset.action]?.(button);
    if (!link || link.hasAttribute("download") || link.target || event.defaultPrevented) return;
    if (link.origin !== location.origin || link.hash) return;
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(withParams(upToDate(link), link.matches(".option") ? typed() : {}));
  });

  // A form's fields are parameters of the address that its `action` names.
  document.addEventListener("submit", (event) => {
    event.preventDefault();
    go(withParams(event.target.action, Object.fromEntries(new FormData(event.target))));
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      document.querySelector("details.menu[open] summary")?.focus();
      closeMenus();
      return hideHint();
    }
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.closest("input, textarea, select")) return;
    const control = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
    if (!control || (control.href && root.dataset.state === "loading")) return;
    event.preventDefault();
    control.click();
  });

  window.addEventListener("popstate", visit);

  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  setTheme(localStorage.getItem("polytract-theme") ?? preferred);
  root.dataset.state = "loading";

  window.Polytract = { ...window.Polytract, go, remember, withParams, actions };
  window.dash_clientside = window.dash_clientside ?? {};
  window.dash_clientside.shell = {
    address,
    shown({ title, href, redirect, visit: count }) {
      if (count !== visits) return;
      if (redirect) {
        history.replaceState(null, "", redirect);
        return visit();
      }
      document.title = title;
      if (rendered?.pathname !== location.pathname) {
        document.getElementById("page").scrollTo(0, 0);
        closeMenus();
      }
      rendered = new URL(href, location.href);
      painted().then(() => {
        if (count !== visits) return;
        document.querySelector(".fill tr.current")?.scrollIntoView({ block: "nearest" });
        if (history.state) document.getElementById("page").scrollTo(0, history.state.scrolled);
        root.dataset.state = "ready";
        announce("page");
      });
    },
  };
})();
