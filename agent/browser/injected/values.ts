import { kindOf, labelsOf } from './roles.ts';
import { isLaidOut } from './sight.ts';
import { childrenOf } from './tree.ts';

/** Stands for a password of any length. */
export const MASK = '••••••••';

const MAX_REMEMBERED = 20;

const once_secret = new WeakSet<Element>();
/** The latest secret fields, with the captions that they had in the page. */
let remembered: { field: Element; captions: string[] }[] = [];

/** A "show password" button turns the field into plain text, and its value is no less secret for that. */
export function noteSecret(element: Element): void {
  if (once_secret.has(element)) return;
  once_secret.add(element);
  remembered = [...remembered.slice(1 - MAX_REMEMBERED), { field: element, captions: captionsOf(element) }];
}

export function isSecret(element: Element): boolean {
  if (!(element instanceof HTMLInputElement) || kindOf(element) !== 'text') return false;
  const names = ['type', 'autocomplete', 'name', 'id'].map((name) => element.getAttribute(name));
  const disguise = getComputedStyle(element).getPropertyValue('-webkit-text-security');
  if (/passw(or)?d/i.test(names.join(' ')) || /disc|circle|square/.test(disguise) || standsIn(element))
    noteSecret(element);
  return once_secret.has(element);
}

/** Some pages show a password in a second field, which takes the place of the first. */
function standsIn(input: HTMLInputElement): boolean {
  if (input.value === '') return false;
  const twins = remembered.filter(({ field }) => valueIn(field) === input.value);
  return captionsOf(input).some(
    (caption) => /^password\W*$/i.test(caption) || twins.some(({ captions }) => captions.includes(caption)),
  );
}

function captionsOf(field: Element): string[] {
  const given = ['aria-label', 'placeholder', 'name', 'id'].map((name) => field.getAttribute(name));
  return [...given, ...labelsOf(field).map((label) => label.textContent)].flatMap(
    (text) => text?.trim() || [],
  );
}

/** What a field holds, as it may be shown. */
export function shownValue(element: Element): string | undefined {
  const value = valueIn(element);
  return value && isSecret(element) ? MASK : value;
}

export function valueIn(element: Element): string | undefined {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => option.label).join(', ');
  const kind = kindOf(element);
  if (kind === 'toggle' || kind === 'button' || kind === 'other') return undefined;
  if (element instanceof HTMLInputElement && element.files)
    return [...element.files].map((file) => file.name).join(', ');
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  if (kind === 'slider') return element.getAttribute('aria-valuenow') ?? undefined;
  if (element.getAttribute('role') !== 'listbox') return editedText(element);
  const chosen = [...element.querySelectorAll('[aria-selected="true"]')];
  return chosen.map((option) => option.textContent?.trim()).join(', ');
}

export function checkedState(element: Element): boolean | 'mixed' {
  if (element instanceof HTMLInputElement) return element.indeterminate ? 'mixed' : element.checked;
  const state = element.getAttribute('aria-checked') ?? element.getAttribute('aria-pressed');
  return state === 'mixed' ? state : state === 'true';
}

/** An editor's text, a line for each block. `innerText` doubles the breaks of paragraphs and empty lines. */
function editedText(editor: Element): string {
  const lines: string[] = [];
  let line: string | undefined;
  const endLine = (): void => {
    if (line !== undefined) lines.push(line);
    line = undefined;
  };
  const read = (element: Element): void => {
    const keeps_breaks = getComputedStyle(element).whiteSpaceCollapse !== 'collapse';
    for (const child of childrenOf(element)) {
      if (child instanceof Text) {
        const text = keeps_breaks ? child.data : child.data.replace(/[ \t\n]+/g, ' ');
        if (!keeps_breaks && text === ' ' && line === undefined) continue;
        for (const [index, piece] of text.split('\n').entries()) {
          if (index > 0) lines.push(line ?? '');
          line = index > 0 ? piece || undefined : (line ?? '') + piece;
        }
      } else if (child.nodeName === 'BR') {
        line ??= '';
        endLine();
      } else if (child instanceof Element && isLaidOut(child) && !isFurniture(child)) {
        const block = !/^(inline|contents)/.test(getComputedStyle(child).display);
        if (block) endLine();
        read(child);
        if (block) endLine();
      }
    }
  };
  read(editor);
  endLine();
  return lines
    .join('\n')
    .replaceAll('\u00a0', ' ')
    .replace(/[\u200b\ufeff]/g, '');
}

/** Placeholders, and a dropdown's own list. */
function isFurniture(element: Element): boolean {
  return element.matches('[aria-hidden="true"], [role="listbox"], [data-slate-placeholder], .cm-placeholder');
}
