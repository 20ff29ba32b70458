import { kindOf } from './roles.ts';
import { isLaidOut } from './sight.ts';
import { childrenOf } from './tree.ts';

/** Stands for a password of any length. */
export const MASK = '••••••••';

const once_secret = new WeakSet<Element>();

/** A "show password" button turns the field into plain text, and its value is no less secret for that. */
export function noteSecret(element: Element): void {
  once_secret.add(element);
}

export function isSecret(element: Element): boolean {
  if (!(element instanceof HTMLInputElement) || kindOf(element) !== 'text') return false;
  const names = ['type', 'autocomplete', 'name', 'id'].map((name) => element.getAttribute(name));
  const disguise = getComputedStyle(element).getPropertyValue('-webkit-text-security');
  if (/passw(or)?d/i.test(names.join(' ')) || /disc|circle|square/.test(disguise)) noteSecret(element);
  return once_secret.has(element);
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
