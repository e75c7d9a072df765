const invisible = /[\p{Default_Ignorable_Code_Point}\ufff9-\ufffb]+|[^\P{Cc}\t\n\r]/gu;
/** One of these shapes an emoji, or a word in Persian or an Indic script. A run of them can spell a hidden text. */
const shaping = /^(?:\ufe0f?\u200d|\u200c|\ufe0f)$/;
const shaped = /(?:\p{Extended_Pictographic}|\p{Emoji_Modifier}|[\u0600-\u0dff])$/u;

/** The text without the characters that a person cannot see, but a model would read. */
export function stripInvisible(text: string): string {
  return text.replace(invisible, (run, offset: number) =>
    shaping.test(run) && shaped.test(text.slice(Math.max(offset - 2, 0), offset)) ? run : "",
  );
}
