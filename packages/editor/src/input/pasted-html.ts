// Rewrites pasted HTML so that the schema's own rules keep all of it that Markdown can hold.

const readStyle = (element: Element): string => element.getAttribute("style") ?? "";

function createSource(page: Document, tag: "span" | "pre", type: string, source: string): HTMLElement {
  const element = page.createElement(tag);
  element.className = "agent-docs-source";
  element.dataset.type = type;
  element.textContent = source;
  return element;
}

/** KaTeX and MathML carry a formula's source beside its picture. */
function keepFormulas(root: DocumentFragment): void {
  for (const annotation of root.querySelectorAll('annotation[encoding="application/x-tex"]')) {
    const whole =
      annotation.closest(".katex-display, .mwe-math-element") ??
      annotation.closest(".katex") ??
      annotation.closest("math");
    const latex = annotation.textContent.trim();
    const isBlock = annotation.closest("math")?.getAttribute("display") === "block";
    const page = root.ownerDocument;
    whole?.replaceWith(
      isBlock
        ? createSource(page, "pre", "mathBlock", `$$\n${latex}\n$$`)
        : createSource(page, "span", "mathInline", `$${latex}$`),
    );
  }
}

/** Markdown has no mark for these, but it can hold their tags. */
function keepInlineTags(root: DocumentFragment): void {
  for (const element of root.querySelectorAll("sup, sub, kbd, mark, span[style*=vertical-align]")) {
    const shift = /vertical-align:\s*(su[pb])/.exec(readStyle(element))?.[1];
    const tag = element.localName === "span" ? shift : element.localName;
    if (!tag || element.closest("pre, code") || element.textContent.trim() === "") continue;
    const createTag = (text: string): HTMLElement =>
      createSource(root.ownerDocument, "span", "htmlInline", text);
    element.before(createTag(`<${tag}>`));
    element.after(createTag(`</${tag}>`));
  }
}

function keepTasks(root: DocumentFragment): void {
  for (const box of root.querySelectorAll<HTMLInputElement>("li input[type=checkbox]")) {
    const item = box.closest("li");
    if (item) item.dataset.checked ??= String(box.hasAttribute("checked"));
  }
}

/** Word writes an item as a paragraph with its level in a style, and its bullet or number as text. */
function rebuildWordLists(root: DocumentFragment): void {
  const page = root.ownerDocument;
  let open: Element[] = [];
  for (const paragraph of root.querySelectorAll("p[style*=mso-list]")) {
    const level = Number(/mso-list:\s*l\d+\s+level(\d+)/i.exec(readStyle(paragraph))?.[1]);
    if (!level) continue;
    const marker = [...paragraph.querySelectorAll("span")].find((span) =>
      /mso-list:\s*ignore/i.test(readStyle(span)),
    );
    const label = marker?.textContent.trim() ?? "";
    const tag = /^\(?[\p{L}\d.]+[.)、]$|^\d/u.test(label) ? "ol" : "ul";
    marker?.remove();
    open = paragraph.previousElementSibling === open[0] ? open.slice(0, level) : [];
    if (open.length === level && open.at(-1)?.localName !== tag) open.pop();
    if (open.length < level) {
      const list = page.createElement(tag);
      if (/^\d+[.)]$/.test(label)) list.setAttribute("start", label.slice(0, -1));
      const parent = open.at(-1)?.lastElementChild;
      if (parent) parent.append(list);
      else paragraph.before(list);
      open.push(list);
    }
    open.at(-1)?.appendChild(page.createElement("li")).append(paragraph);
  }
}

export function preparePastedHtml(html: string, page: Document): string {
  // ProseMirror's own HTML needs no help.
  if (html.includes("data-pm-slice")) return html;
  // A template's content is inert: it runs no script and fetches no image.
  const template = page.createElement("template");
  template.innerHTML = html;
  for (const step of [keepFormulas, keepInlineTags, keepTasks, rebuildWordLists]) step(template.content);
  return template.innerHTML;
}
