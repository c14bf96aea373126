// Values, which come as hexadecimal digits.

/** @param {string} value @param {number} bit */
export function bitOf(value, bit) {
  const code = value.charCodeAt(value.length - 1 - (bit >> 2)) || 48;
  return Boolean(((code < 97 ? code - 48 : code - 87) >> (bit & 3)) & 1);
}

/** @param {string} value */
export const decimal = (value) => BigInt(`0x${value}`).toString();

/** Such as `42` or `0x2a`. @param {string} text */
export function parsed(text) {
  const digits = text.trim().replace(/[_,]/g, "");
  return /^(\d+|0x[\da-f]+|0b[01]+)$/i.test(digits) ? BigInt(digits) : null;
}
