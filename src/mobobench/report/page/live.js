"use strict";
// The page of `mobobench watch` fetches itself, and changes only what differs, so that the reader keeps their place.
const SECONDS_BETWEEN_LOOKS = 2;
const kindOf = (node) => `${node.nodeName} ${node.id ?? ""} ${node.dataset?.part ?? ""}`;

// The reader has opened and closed the folds, and the explorer fills what is `data-scripted`.
function patch(old, wanted) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== wanted.nodeValue) old.nodeValue = wanted.nodeValue;
    return;
  }
  if ("scripted" in old.dataset || old.isEqualNode(wanted)) return;
  for (const name of new Set([...old.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  patchChildren(old, wanted);
}

// No node is moved, since that would cost it its focus and scrolling.
function patchChildren(old, wanted) {
  let next = old.firstChild;
  const removeUntil = (end) => {
    while (next !== end) {
      const gone = next;
      next = next.nextSibling;
      gone.remove();
    }
  };
  const isPart = (node) => Boolean(node.id || node.dataset?.part);
  for (const child of wanted.childNodes) {
    // Only a part is looked for further on. Anything else is not worth the loss of what lies between.
    let match = next;
    while (isPart(child) && match && kindOf(match) !== kindOf(child)) match = match.nextSibling;
    if (match && kindOf(match) === kindOf(child)) {
      removeUntil(match);
      patch(match, child);
      next = match.nextSibling;
    } else old.insertBefore(document.importNode(child, true), next);
  }
  removeUntil(null);
}

// What the reader is at: the field that they type in, or else the first things in view.
function landmarks() {
  const isInSight = (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > Math.max(top, 0) && top < innerHeight;
  };
  const all = scrollY ? document.querySelectorAll("main :is(h2, p, summary, figure, .scroll, .exploring)") : [];
  return [...document.querySelectorAll("main :is(input, select):focus"), ...all].filter(isInSight);
}

function update(page) {
  if (page.body.dataset.kind !== document.body.dataset.kind) return location.reload();
  const places = landmarks().map((element) => [element, element.getBoundingClientRect().top]);
  for (const part of ["header", "main"]) patch(document.querySelector(part), page.querySelector(part));
  const [old, data] = [document, page].map((own) => own.getElementById("trade-off-data"));
  if (data && data.textContent !== old.textContent) {
    old.textContent = data.textContent;
    replaceProblems(JSON.parse(data.textContent));
  }
  const [element, top] = places.find(([landmark]) => landmark.isConnected && landmark.offsetHeight) ?? [];
  if (element) scrollBy(0, element.getBoundingClientRect().top - top);
}

async function keepCurrent() {
  const note = document.getElementById("live");
  const now = () => new Date().toLocaleTimeString();
  let [tag, changed] = [null, now()];
  for (;;) {
    if (!document.hidden) {
      let text;
      try {
        const response = await fetch(location.pathname, { headers: tag ? { "If-None-Match": tag } : {} });
        if (response.status !== 304) {
          if (!response.ok) throw new Error(response.statusText);
          update(new DOMParser().parseFromString(await response.text(), "text/html"));
          [tag, changed] = [response.headers.get("ETag"), now()];
        }
        text = `Live. Updated at ${changed}.`;
      } catch {
        text = `Not live: mobobench watch does not answer. As of ${changed}.`;
      }
      if (note.textContent !== text) note.textContent = text;
      note.classList.toggle("stale", !text.startsWith("Live"));
    }
    await new Promise((wake) => setTimeout(wake, 1000 * SECONDS_BETWEEN_LOOKS));
  }
}

keepCurrent();
