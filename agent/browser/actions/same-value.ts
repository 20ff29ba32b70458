import type { FieldState, Kind } from '../page-api.ts';

/** What a mask puts into a number without changing it. A full stop or a comma would. */
const SEPARATORS = /(?:(?<!^)-|[\s()/])+/g;
/** From this length a number is a phone's or an account's, which means the same without its separators. */
const MIN_SERIAL_CHARS = 7;
const PLAIN_NUMBER = /^-?(0|[1-9]\d{0,12})(\.\d+)?$/;
const AMOUNT = /^-?\p{Sc}?\s?(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?\s?\p{Sc}?$/u;

/** Whether a field's value is this text, as the browser or a mask spells it. */
export function holds({ value, secret }: FieldState, text: string, kind: Kind): boolean {
  if (value === text) return true;
  const same_number = value !== '' && Number(value) === Number(text);
  if (kind === 'slider') return same_number;
  if (kind === 'picker')
    return same_number || value === text.toLowerCase() || value === text.replace(' ', 'T');
  if (kind === 'editor') return value.trimEnd() === text.replaceAll('\u00a0', ' ').trimEnd();
  return !secret && (isRegrouped(value, text) || isSameAmount(value, text));
}

/** "1230" may become "12/30", but "1/2" may not become "12". */
function isRegrouped(value: string, text: string): boolean {
  const [held, given] = [value.trim().split(SEPARATORS), text.trim().split(SEPARATORS)];
  const bare = given.join('');
  if (!/\d/.test(bare) || held.join('') !== bare) return false;
  return bare.length >= MIN_SERIAL_CHARS || held.length >= given.length;
}

/** "1250.5" may become "$1,250.50". */
function isSameAmount(value: string, text: string): boolean {
  return (
    PLAIN_NUMBER.test(text) && AMOUNT.test(value) && Number(value.replace(/[^\d.-]/g, '')) === Number(text)
  );
}
