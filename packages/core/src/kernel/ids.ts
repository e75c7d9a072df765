const alphabet = "0123456789abcdefghjkmnpqrstvwxyz";

/** Random bytes are drawn in bulk, since each draw is dear. Workers allow none as a module loads. */
const pool = new Uint8Array(1024);
let left = 0;

/** Random, five bits a character. The default is short because models read and repeat document ids. */
export function randomId(length = 9): string {
  if (left < length) left = crypto.getRandomValues(pool).length;
  let id = "";
  while (id.length < length) id += alphabet[(pool[--left] as number) % alphabet.length];
  return id;
}
