import { nonAscii } from "./fold.ts";
import { tokenize } from "./tokenize.ts";

// A question names the kind ("any pets?") where a memory names the thing ("has a dog"). These lists bridge that
// for the everyday topics that people tell an assistant about. Anything wider is the embedder's job.

/** Words that stand for each other. */
const synonyms = `mother mom mum mama,father dad papa,grandmother grandma granny,grandfather grandpa,child kid,
  friend buddy pal,colleague coworker,doctor physician,dog puppy pup,cat kitten kitty,movie film,
  photo photograph picture pic,car automobile,bike bicycle,phone smartphone cellphone,television tv,
  vacation holiday,trip travel journey,job career occupation profession,university college,buy purchase,
  start begin,finish complete,choose pick,recommend suggest,advice tip,problem issue trouble,favorite favourite fave,
  color colour,allergy allergic,injury injure hurt,ill sick,exercise workout,gift present,marry marriage wedding,
  competition contest tournament,apartment flat,salary wage income,price cost,error bug,
  妈妈 母亲,爸爸 父亲,妻子 老婆 太太,丈夫 老公,孩子 小孩,喜欢 喜爱 偏好,工作 职业,旅行 旅游,医生 大夫,名字 姓名,地址 住址,电话 手机`;

/** Names of a kind, then things of that kind. */
const kinds = `pet animal: dog puppy cat kitten bird parrot fish rabbit hamster turtle snake lizard horse
family: mother mom father dad parent sister brother son daughter wife husband kid grandma grandpa aunt uncle cousin
parent: mother mom father dad
sibling: sister brother
child kid: son daughter baby toddler
partner spouse relationship: wife husband girlfriend boyfriend fiance married single divorced dating
hobby pastime activity: painting drawing reading writing cooking baking gardening hiking camping fishing knitting photography dancing singing gaming running swimming cycling yoga
sport: football soccer basketball baseball tennis golf hockey volleyball cricket rugby badminton swimming skiing surfing boxing climbing cycling
exercise workout fitness: gym running jogging yoga pilates weights lifting swimming cycling cardio
outdoor: hiking camping fishing climbing kayaking surfing skiing picnic
instrument: piano guitar violin cello drums flute clarinet saxophone trumpet ukulele
music: song band album concert singer jazz rock pop rap classical
art: painting drawing sketch sculpture pottery
book: novel author series
food meal dish recipe: pizza pasta salad soup sandwich burger steak chicken fish rice noodles curry sushi tacos vegetables
dessert: cake pie cookie chocolate pudding tart brownie pastry
drink beverage: coffee tea juice soda beer wine cocktail milk smoothie
fruit: apple banana orange grape mango peach pear strawberry berry melon
diet dietary: vegetarian vegan gluten lactose halal kosher keto allergic allergy
health medical: doctor hospital illness sick injury pain surgery medication diagnosis symptom
job career occupation profession: work employer company hired promotion
education: school college university degree study course graduate
vehicle: car truck van motorcycle bike scooter
clothes clothing: shirt dress jacket coat jeans shoes hat sweater
color colour: red orange yellow green blue purple pink black white grey gray brown
language: english chinese mandarin spanish french german japanese korean portuguese russian arabic hindi italian
country abroad: america usa canada mexico brazil argentina uk england scotland ireland france germany spain portugal italy greece netherlands switzerland sweden norway poland russia turkey egypt india china japan korea thailand vietnam indonesia australia
city: london paris berlin rome madrid barcelona amsterdam york chicago boston seattle francisco angeles miami toronto tokyo seoul beijing shanghai singapore sydney dubai
religion religious: church mosque temple synagogue faith pray
宠物 动物: 猫 狗 兔 鸟 仓鼠 乌龟 金鱼
家人 家庭: 妈妈 爸爸 母亲 父亲 父母 哥哥 姐姐 弟弟 妹妹 儿子 女儿 妻子 丈夫 老婆 老公
孩子 小孩: 儿子 女儿 宝宝
爱好 兴趣: 画画 读书 写作 做饭 摄影 唱歌 跳舞 钓鱼 爬山 游戏 旅行
运动 锻炼: 跑步 游泳 健身 瑜伽 篮球 足球 网球 滑雪 骑车 爬山
乐器: 钢琴 吉他 提琴 古筝 二胡 笛子
饮食 忌口: 吃素 素食 过敏 清真 不吃
饮料: 咖啡 茶 果汁 牛奶 啤酒 可乐
健康 身体: 医院 医生 生病 感冒 手术 受伤 血压`;

/** One term for each word: for two Chinese characters, the pair. */
function termsIn(words: string): string[] {
  const tokensOfWords = words.trim().split(" ").map(tokenize);
  return tokensOfWords.flatMap(
    (tokens) => (tokens.find(({ kind }) => kind === "pair") ?? tokens[0])?.term ?? [],
  );
}

const synonymWeight = 0.8;
const kindWeight = 0.6;

type Relations = Map<string, [words: string, weight: number][]>;

/** For each term, the lists of words that may stand for it. A later list overrules an earlier one. */
function listRelations(isChinese: boolean): Relations {
  const relations: Relations = new Map();
  const relate = (names: string, words: string, weight: number): void => {
    if (nonAscii.test(names) !== isChinese) return;
    for (const name of termsIn(names)) relations.set(name, [...(relations.get(name) ?? []), [words, weight]]);
  };
  for (const line of kinds.split("\n")) relate(...(line.split(":") as [string, string]), kindWeight);
  for (const group of synonyms.split(",")) relate(group, group, synonymWeight);
  return relations;
}

const byScript = new Map<boolean, Relations>();

/** Other terms that may stand for `term` in a text, each with its weight. */
export function relatedTo(term: string): [term: string, weight: number][] {
  const isChinese = nonAscii.test(term);
  if (!byScript.has(isChinese)) byScript.set(isChinese, listRelations(isChinese));
  return (byScript.get(isChinese)?.get(term) ?? []).flatMap(([words, weight]) =>
    termsIn(words).flatMap((other): [string, number][] => (other === term ? [] : [[other, weight]])),
  );
}
