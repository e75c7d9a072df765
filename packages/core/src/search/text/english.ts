import { stemmer } from "stemmer";

/** Words that say little about a topic. They are indexed, but count only in a query that has no others. */
const stopWords = new Set(
  `a about after again all also am an and any are as at be because been before being both but by can could did
  do does doing during each for from had has have having he her here hers herself him himself his how i if in
  into is it its itself just me more most my myself no nor not of on once only or other our ours ourselves out
  over she should so some such than that the their theirs them themselves then there these they this those
  through to too until up very was we were what when where which while who whom whose why with would you your
  yours yourself aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't shouldn't wasn't
  weren't won't wouldn't`.split(/\s+/),
);

/** A base form, then the forms that no suffix rule leads back to it. Forms with a second meaning are left out. */
const irregularForms = `become became,begin began begun,bend bent,bite bitten,blow blew blown,break broke broken,
  bring brought,build built,burn burnt,buy bought,catch caught,child children,choose chose chosen,come came,
  deal dealt,die died dying,dig dug,draw drew drawn,dream dreamt,drink drank drunk,drive drove driven,
  eat ate eaten,fall fell fallen,feed fed,feel felt,fight fought,find found,flee fled,fly flew flown flies,
  foot feet,forget forgot forgotten,forgive forgave forgiven,freeze froze frozen,get got gotten,give gave given,
  go went gone goes,grow grew grown,half halves,hang hung,hear heard,hide hid hidden,hold held,keep kept,
  knife knives,know knew known,lead led,learn learnt,lend lent,lose lost,make made,man men,mean meant,meet met,
  mouse mice,overcome overcame,pay paid,person people,ride rode ridden,rise risen,run ran,say said,see saw seen,
  seek sought,sell sold,send sent,shake shook shaken,shelf shelves,shoot shot,show shown,sing sang sung,
  sink sank sunk,sit sat,sleep slept,speak spoke spoken,spend spent,stand stood,steal stole stolen,stick stuck,
  strike struck,swim swam swum,take took taken,teach taught,tell told,think thought,throw threw thrown,
  tooth teeth,understand understood,wake woke woken,wear wore worn,wife wives,win won,woman women,
  write wrote written`;

const baseForms = new Map(
  irregularForms.split(",").flatMap((entry) => {
    const [base = "", ...forms] = entry.trim().split(" ");
    return forms.map((form) => [form, base] as const);
  }),
);

/** Drops the ending of a possessive or a contraction: `anna's`, `we've`. */
export function withoutClitic(word: string): string {
  return word.replace(/'(?:s|m|d|re|ve|ll)$/, "");
}

export function isStopWord(word: string): boolean {
  return stopWords.has(word);
}

/** One form for all of a lower-case word's inflections. */
export function stem(word: string): string {
  return /^[a-z]+$/.test(word) ? stemmer(baseForms.get(word) ?? word) : word;
}

/** Words that frame a question or a request without saying what it is about. */
const vagueStems = new Set(
  `ask chat conversation describe discuss explain get give go happen help kind like likely list long make many
  mention much need often please recall recently remember remind say share show sort suggest summarize summary
  take talk tell thing type use various want will`
    .split(/\s+/)
    .map(stem),
);

export function isVague(term: string): boolean {
  return vagueStems.has(term);
}
