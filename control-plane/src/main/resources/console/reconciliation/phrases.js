// The daemon writes a run's notes and causes in English. What is not listed here stays so.

import { say } from "../language.js";

const PHRASES = [
  [/^incomplete: /, "不完整："],
  [/^not ready: /, "未就绪："],
  [/the day is not over/, "当天尚未结束"],
  [/the statement lists only refunds/, "对账单只包含退款"],
  [/a payment may be on the statement of (\S+); reconcile that first/, "有支付可能记在 $1 的对账单上，请先核对那一天"],
  [/a refund may be on the statement of (\S+); reconcile that first/, "有退款可能记在 $1 的对账单上，请先核对那一天"],
  [/payments could not be settled, so run it again: /, "未能更新支付状态，请重新对账："],
  [/refunds could not be settled, so run it again: /, "未能更新退款状态，请重新对账："],
  [/(\d+) paid payments have no order and were not compared; see /, "$1 笔成功的支付没有订单号，未参与核对；参见 "],
  [
    /refunds that are listed under other numbers, and were matched by amount: (\d+); see /,
    "$1 笔退款的单号不同，已按金额匹配；参见 ",
  ],
  [/a later run of this day has replaced this one/, "这次对账已被当天更新的一次取代"],
  [/(.+) has accepted this run already/, "$1 已确认过这次对账"],
  [/somebody else has just accepted this run/, "其他人刚刚确认了这次对账"],
  [/(\d+) runs are under way; try again when one ends/, "已有 $1 次对账正在进行，请稍后再试"],
  [/the provider has no statement yet/, "渠道尚未生成对账单"],
  [/^(.+) has no file /, "$1 中没有文件 "],
  [/the download failed: /, "下载失败："],
  [/the uploaded file/, "上传的文件"],
  [/the provider's statement/, "渠道的对账单"],
  [/, line (\d+): /, "第 $1 行："],
  [/: it is empty/, "是空的"],
  [/: it is a PDF; download the statement as CSV or .xlsx/, "是 PDF，请下载 CSV 或 .xlsx 格式的对账单"],
  [/: it is an old Excel workbook \(.xls\); save it as .xlsx or CSV/, "是旧版 Excel（.xls），请另存为 .xlsx 或 CSV"],
  [/: the archive is damaged or cut off: /, "的压缩包已损坏或不完整："],
  [
    /the journal has most of these payments on the channel ([^;]+); check that the file is (\S+)'s/,
    "这些支付在我方记录中大多属于渠道 $1；请确认这是 $2 的对账单",
  ],
  [
    /: most of its payments are not dated (\S+) in (\S+); check the date and /,
    "中的支付大多不在 $1（$2）；请检查日期和 ",
  ],
  [
    /no header with the column (.+) follows; check statement.format, and that the charset is (\S+)/,
    "找不到含“$1”列的表头；请检查渠道、statement.format，以及编码是否为 $2",
  ],
  [/this is not (\S+) text; name the file's encoding .*/, "不是 $1 编码的文本；请选择文件的编码"],
  [/the last row is not whole; the file is cut off(, or lacks its last line break)?/, "最后一行不完整，文件可能被截断"],
  [/never sent to this channel under this number/, "从未以这个单号发往该渠道"],
  [/never sent to this channel/, "从未发往该渠道"],
  [/the statement has (\d+) payments/, "对账单上有 $1 笔支付"],
  [
    /the same transaction is on the statements? of (.+), so the exports may overlap/,
    "同一笔交易也出现在 $1 的对账单上，导出的时间范围可能重叠",
  ],
  [/also paid on the statements? of ([^;]+)/, "$1 的对账单上也有支付"],
  [/also paid on ([^;]+)/, "在 $1 上也已支付"],
  [/also paid as ([^;]+)/, "还以单号 $1 支付过"],
  [/listed as ([^;]+)/, "对账单上的单号是 $1"],
  [/paid in several currencies/, "以多个币种支付"],
  [/refunded in (\S+), but paid in ([^\s;]+)/, "退款币种是 $1，支付币种却是 $2"],
  [/paid in (\S+), not ([^\s;]+)/, "币种是 $1，而不是 $2"],
  [/read with two decimals; set statement.currency to /, "已按两位小数读取；请将 statement.currency 设为 "],
  [/refunds so far come to (.+?) of ([^;]+)/, "累计退款 $1，原支付 $2"],
  [
    /(\d+) identities have this (?:order|refund) number, and a row does not say whose it is/,
    "$1 个身份使用了这个单号，无法判断该行属于谁",
  ],
  [/the statement has it (\d+) times/, "对账单上出现了 $1 次"],
  [/another statement has it too/, "另一份对账单上也有"],
  [/the statement has it as under way/, "对账单显示退款处理中"],
  [/the order's refunds cannot be told apart by their amounts/, "无法按金额区分该订单的多笔退款"],
  [/a row of this amount has the number /, "金额相同的一行，其退款单号是 "],
  [/the row of this amount refunds (.+), which may be another payment/, "金额相同的一行退的是 $1，可能是另一笔支付"],
  [/the row of this amount is older than the refund/, "金额相同的一行早于这笔退款"],
];

export const translated = (text) =>
  say(
    text,
    PHRASES.reduce((result, [english, chinese]) => result.replace(english, chinese), text),
  );
