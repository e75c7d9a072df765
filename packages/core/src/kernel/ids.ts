const alphabet = "0123456789abcdefghjkmnpqrstvwxyz";

/** Random, five bits a character. The default is short because models read and repeat document ids. */
export function randomId(length = 9): string {
  let id = "";
  for (const byte of crypto.getRandomValues(new Uint8Array(length))) id += alphabet[byte % alphabet.length];
  return id;
}
