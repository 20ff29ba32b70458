import type { Dropdown, Id, Option } from '../page-api.ts';
import { announce } from './fields.ts';
import { elementOf, idOf } from './ids.ts';
import { nameOf, textOf, tidy } from './names.ts';
import { isEnabled, isVisible, isWidget, kindOf, roleOf } from './roles.ts';
import { scrolls } from './scrolling.ts';
import { isLaidOut, showsText } from './sight.ts';
import { ancestry, childrenOf, contains, referencedBy, walk } from './tree.ts';
import { shownValue } from './values.ts';

const OPTION_ROLES = /^(option|menuitem(radio|checkbox)?|treeitem)$/;
/** How far out from a combobox its chosen value may be drawn. */
const WRAPPER_DEPTH = 4;

let shown_before: WeakSet<Element> | undefined;

export function dropdown(id: Id): Dropdown {
  const element = elementOf(id);
  if (element instanceof HTMLSelectElement) {
    const options = [...element.options]
      .filter((option) => option.selected || !isWithheld(option))
      .map(nativeOption);
    return { style: 'select', multiple: element.multiple, editable: false, options, shows: [] };
  }
  if (element instanceof HTMLInputElement && element.list) {
    const options = [...element.list.options].map((option) => ({
      ...nativeOption(option),
      text: option.value,
      aliases: [option.label],
      selected: option.value === element.value,
    }));
    return { style: 'suggestions', multiple: false, editable: true, options, shows: [element.value] };
  }
  const options = optionsOf(element);
  return {
    style: roleOf(element) === 'listbox' ? 'list' : 'popup',
    multiple: ancestry(options[0]).some((each) => each.getAttribute('aria-multiselectable') === 'true'),
    editable: kindOf(element) === 'text',
    options: options.map(drawnOption),
    shows: textsIn(wrapperOf(element), options),
  };
}

function isWithheld(option: HTMLOptionElement): boolean {
  return getComputedStyle(option).display === 'none';
}

function nativeOption(option: HTMLOptionElement): Option {
  const { label, value, selected } = option;
  return {
    id: idOf(option),
    text: tidy(label),
    aliases: [value],
    selected,
    enabled: !option.matches(':disabled'),
  };
}

function drawnOption(option: Element): Option {
  const value = option.getAttribute('data-value') ?? option.getAttribute('value');
  return {
    id: idOf(option),
    text: nameOf(option) || textOf(option),
    aliases: [...(value === null ? [] : [value]), ...textsIn(option, []).slice(0, 1)],
    selected: option.matches('[aria-selected="true"], [aria-checked="true"]'),
    enabled: isEnabled(option),
  };
}

function shownIn(scope: Element): Element[] {
  const shown: Element[] = [];
  walk(scope, (element) => {
    if (isLaidOut(element) && isVisible(element)) shown.push(element);
    return isLaidOut(element);
  });
  return shown;
}

export function beforeOpening(): void {
  shown_before = new WeakSet(shownIn(document.documentElement));
}

/** The options in view: those of the list that it names, those inside it, or those that opening it brought. */
function optionsOf(element: Element): Element[] {
  const isOption = (each: Element): boolean => OPTION_ROLES.test(roleOf(each) ?? '');
  const owners = [element, ...element.querySelectorAll('[aria-controls]')];
  const lists = owners.flatMap((each) => [
    ...referencedBy(each, 'aria-controls'),
    ...referencedBy(each, 'aria-owns'),
  ]);
  const listed = lists.flatMap((list) => shownIn(list).filter((each) => each !== list));
  const own = [...listed, ...shownIn(element)].filter(isOption);
  if (own.length > 0) return [...new Set(own)];

  const open = element.getAttribute('aria-expanded');
  if (open === 'false' && !shown_before) return [];
  const all = lists.length > 0 ? listed : shownIn(document.documentElement);
  const fresh = lists.length > 0 ? all : all.filter((each) => shown_before?.has(each) === false);
  const ways = [fresh.filter(isOption), open === 'true' ? all.filter(isOption) : []];
  // Where a list gives its items no role, they are its list items.
  if (!lists.some((list) => roleOf(list) === 'listbox' && list.querySelector('[role="status"]')))
    ways.push(fresh.filter((each) => each.localName === 'li' && !each.hasAttribute('role')));
  return ways.find((options) => options.length > 0) ?? [];
}

export function afterClosing(): void {
  shown_before = undefined;
}

/** The largest element around a combobox that holds no other field. A text box often has its value beside it. */
function wrapperOf(element: Element): Element {
  if (kindOf(element) !== 'text') return element;
  const alone = (around: Element): boolean =>
    around !== document.body &&
    around.querySelectorAll('input:not([type=hidden]), select, textarea').length === 1;
  return [...ancestry(element).take(WRAPPER_DEPTH + 1)].findLast(alone) ?? element;
}

function textsIn(scope: Element, except: Element[]): string[] {
  const texts: string[] = [];
  walk(scope, (element) => {
    if (!isLaidOut(element) || except.includes(element) || element.hasAttribute('aria-live')) return false;
    if (element !== scope && isWidget(element) && !contains(element, scope) && roleOf(element) === 'listbox')
      return false;
    if (element instanceof HTMLInputElement) texts.push(shownValue(element) ?? '');
    const own = childrenOf(element).map((child) => (child instanceof Text ? child.data : ''));
    if (showsText(element)) texts.push(tidy(own.join('')));
    return true;
  });
  return texts.filter(Boolean);
}

export function scrollOptions(option: Id, to: 'top' | 'next'): boolean {
  const list = ancestry(elementOf(option)).find(
    (each) => each !== document.scrollingElement && scrolls(each),
  );
  if (!list) return false;
  const before = list.scrollTop;
  list.scrollTo({ top: to === 'top' ? 0 : before + list.clientHeight, behavior: 'instant' });
  return list.scrollTop !== before;
}

export function selectBefore(id: Id, option_id: Id): boolean {
  const [select, option] = [elementOf(id), elementOf(option_id)];
  if (!(select instanceof HTMLSelectElement && option instanceof HTMLOptionElement)) return false;
  // In any other form the key opens a menu, or moves from the last click and not from the selection.
  if (roleOf(select) !== 'combobox' || getComputedStyle(select).appearance === 'base-select') return false;
  select.selectedIndex = option.index - 1;
  let changed = false;
  const note = (): void => {
    changed = true;
  };
  select.addEventListener('input', note, { capture: true, once: true });
  // Where the page swallows the key, the option before must not stay selected.
  addEventListener('keyup', () => changed || setSelection(id, [option_id]), { capture: true, once: true });
  return true;
}

export function setSelection(id: Id, options: Id[]): void {
  const select = elementOf(id);
  if (!(select instanceof HTMLSelectElement)) return;
  const wanted = options.map(elementOf);
  select.selectedIndex = -1;
  for (const option of select.options) if (wanted.includes(option)) option.selected = true;
  announce(select);
}
