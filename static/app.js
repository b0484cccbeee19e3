// Progressive enhancements, switched on by data attributes (docs/interface.md). Every page works without them.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const on = (type, listener) => document.addEventListener(type, listener);
const messages = () => document.getElementById("messages");

const cookie = (name, value) => `${document.documentElement.dataset.cookiePrefix}_${name}=${value}`;
const hasCookie = (name, value) => document.cookie.split("; ").includes(cookie(name, value));

function setCookie(name, value) {
  const secure = location.protocol === "https:" ? "; Secure" : "";
  document.cookie = `${cookie(name, value)}; Path=/; Max-Age=31536000; SameSite=Lax${secure}`;
}

function focusOn(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus();
}

// Buttons

async function copy(button) {
  const source = button.dataset.copy
    ? document.querySelector(button.dataset.copy)
    : button.parentElement.querySelector("pre");
  // Browsers offer no clipboard over plain HTTP; the selection then leaves the text ready for Ctrl+C.
  getSelection().selectAllChildren(source);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(source.textContent);
  const label = button.querySelector("[data-copied]");
  if (!label) return;
  label.dataset.idle ??= label.textContent;
  label.textContent = label.dataset.copied;
  setTimeout(() => (label.textContent = label.dataset.idle), 2000);
}

on("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.matches("[data-copy]")) copy(button);
  if (button?.matches("[data-print]")) print();
  if (button?.matches("[data-dismiss]")) messages().replaceChildren();
});

// Bulk selection

const selectable = (toggle) =>
  all("[data-select]:enabled", toggle.closest("[data-select-group]") ?? document);

function showSelection() {
  for (const toggle of all("[data-select-all]")) {
    const boxes = selectable(toggle);
    const checked = boxes.filter((box) => box.checked).length;
    toggle.checked = checked > 0 && checked === boxes.length;
    toggle.indeterminate = checked > 0 && checked < boxes.length;
  }
  for (const count of all("[data-selected-count]")) count.textContent = all("[data-select]:checked").length;
}

on("change", ({ target }) => {
  if (target.matches("[data-select-all]")) for (const box of selectable(target)) box.checked = target.checked;
  if (target.matches("[data-select-all], [data-select]")) showSelection();
});

// Keyboard shortcuts

const TYPING = "textarea, select, input:not([type=checkbox], [type=radio], [type=submit])";
const shortcutsOn = () => !hasCookie("shortcuts", "off");

function showShortcuts() {
  const enabled = shortcutsOn();
  document.documentElement.dataset.shortcuts = enabled ? "on" : "off";
  for (const toggle of all("[data-shortcuts-toggle]")) toggle.checked = enabled;
  for (const element of all("[data-shortcut]")) {
    element.ariaKeyShortcuts = enabled ? element.dataset.shortcut : null;
  }
}

on("change", ({ target }) => {
  if (!target.matches("[data-shortcuts-toggle]")) return;
  setCookie("shortcuts", target.checked ? "on" : "off");
  showShortcuts();
});

function runShortcut(element) {
  element.focus();
  if (element.matches(TYPING)) return;
  element.click();
  if (element.matches("details[open] > summary")) {
    element.parentElement.querySelector("input:not([type=hidden]), select, textarea, button")?.focus();
  }
}

on("keydown", (event) => {
  const { key, target } = event;
  if (!key || event.repeat || event.isComposing || event.altKey) return;
  if (event.ctrlKey || event.metaKey) {
    if (key !== "Enter" || !target.form) return;
    event.preventDefault();
    const buttons = [...target.form.elements].filter((element) => element.type === "submit");
    // With several buttons in one form, the one in the field's own section is meant.
    const section = target.closest("details, form");
    const button = buttons.find((each) => each === target) ?? buttons.find((each) => section?.contains(each));
    if (!button?.disabled) target.form.requestSubmit(button ?? buttons[0]);
  } else if (key === "Escape") {
    if (target.matches(TYPING)) target.blur();
    else if (messages().querySelector(".floating")) messages().replaceChildren();
  } else if (shortcutsOn() && !target.matches(TYPING) && !(event.shiftKey && /^[a-z]$/i.test(key))) {
    const element = all("[data-shortcut]:not(:disabled)").find(
      (each) => each.dataset.shortcut.toLowerCase() === key.toLowerCase() && each.checkVisibility(),
    );
    if (!element) return;
    event.preventDefault();
    // A second press must not act on what the first is about to replace.
    if (!element.closest(".htmx-request")) runShortcut(element);
  }
});

// Focus and htmx

const inBackground = (detail) => Boolean(detail.requestConfig?.elt.closest("[data-background]"));
let focusedBeforeSwap = null;

on("click", (event) => {
  const link = event.target.closest(".error-summary a");
  const field = link && document.getElementById(link.hash.slice(1));
  if (!field) return;
  event.preventDefault();
  (field.closest(".field") ?? field).scrollIntoView();
  field.focus({ preventScroll: true });
});

function focusErrors(root) {
  const summary = root.querySelector(".error-summary");
  if (!summary) return false;
  const section = summary.closest("details");
  if (section) section.open = true;
  summary.focus();
  return true;
}

on("htmx:configRequest", ({ detail }) => {
  if (detail.elt.closest("[data-background]")) detail.headers["X-Background"] = "true";
  else if (messages().querySelector(".floating")) messages().replaceChildren();
});

on("htmx:beforeSwap", ({ detail }) => {
  // A whole page where a fragment was expected, as when the sign-in has run out, must not land inside this one.
  const { elt } = detail.requestConfig;
  const wantsPage = detail.target === document.body || elt.closest("[hx-select]");
  if (detail.shouldSwap && !wantsPage && /^\s*<!doctype/i.test(detail.serverResponse)) {
    detail.shouldSwap = false;
    if (!inBackground(detail)) location.assign(detail.xhr.responseURL);
  }
  if (!inBackground(detail)) focusedBeforeSwap = document.activeElement;
});

on("htmx:afterSettle", ({ target, detail }) => {
  showSelection();
  showShortcuts();
  if (inBackground(detail) || messages().contains(target) || focusErrors(target)) return;
  const wanted = target.matches("[data-focus]") ? target : target.querySelector("[data-focus]");
  const lost = focusedBeforeSwap && !focusedBeforeSwap.isConnected && document.activeElement === document.body;
  if (wanted) focusOn(wanted);
  else if (lost) focusOn(target);
});

for (const [type, template] of [
  ["htmx:responseError", "request-failed"],
  ["htmx:sendError", "request-unsent"],
  ["htmx:timeout", "request-unsent"],
]) {
  on(type, ({ detail }) => {
    if (!inBackground(detail)) messages().replaceChildren(document.getElementById(template).content.cloneNode(true));
  });
}

// A browser's first page is drawn before the server knows its zone. Where that is safe, it is drawn again.
function tellZone() {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const told = () => hasCookie("timezone", timeZone);
  if (told()) return;
  setCookie("timezone", timeZone);
  const drawnIn = document.querySelector("[data-drawn-in-zone]")?.dataset.drawnInZone;
  if (told() && drawnIn && drawnIn !== timeZone) location.reload();
}

tellZone();
// The sidebar's entries scroll on a short screen, and each page starts them at the top.
const currentEntry = document.querySelector(".sidebar [aria-current=page]");
if (currentEntry) {
  const entries = currentEntry.closest("nav");
  entries.scrollTop = currentEntry.getBoundingClientRect().bottom - entries.getBoundingClientRect().bottom + 48;
}
showShortcuts();
focusErrors(document);
addEventListener("pageshow", showSelection);
