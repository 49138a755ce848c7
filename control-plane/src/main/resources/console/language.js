// Chinese or English, whichever the browser prefers.

const preferred = navigator.languages.find((tag) => /^(zh|en)\b/i.test(tag)) ?? "en";
const isChinese = /^zh/i.test(preferred);

export const LOCALE = isChinese ? "zh-CN" : "en";

/** Each text stands beside its translation, so neither can be forgotten. */
export const say = (english, chinese) => (isChinese ? chinese : english);
