// The dialogs that run a day and accept its differences.

import { address, go, query } from "../address.js";
import { post, upload } from "../api.js";
import { ask, reasonField } from "../dialog.js";
import { html, show } from "../dom.js";
import { number } from "../format.js";
import { say } from "../language.js";
import { field, select } from "../parts.js";
import { translated } from "./phrases.js";
import { differenceCount } from "./verdict.js";

const RUN_TIMEOUT_MS = 30 * 60_000;
const CHARSETS = ["UTF-8", "GBK", "Big5", "Shift_JIS", "windows-1252"];

export const dayPath = ({ channel, date }) =>
  `reconciliations/${encodeURIComponent(channel)}/${encodeURIComponent(date)}`;

const refusal = (message) => Object.assign(new Error(message), { status: 409 });

function inOurLanguage(failure) {
  throw Object.assign(failure, { message: translated(failure.message) });
}

function yesterday(timeZone) {
  const at = new Date(Date.now() - 86_400_000);
  // A browser may not know a zone that Java does.
  return at.toLocaleDateString("sv", Intl.supportedValuesOf("timeZone").includes(timeZone) ? { timeZone } : {});
}

/** `send` is given the form's fields and the chosen channel. */
async function askForRun({ title, channels, day, fields, send }) {
  const progress = html("p", { class: "muted", role: "status" });
  const run = await ask({
    title,
    confirm: say("Run", "开始对账"),
    content: [
      field(
        say("Channel", "渠道"),
        select(
          { name: "channel", required: true },
          // Another channel's file would replace the day's run, so none is chosen for the user.
          [
            ...(channels.length > 1 ? [["", say("Choose…", "请选择")]] : []),
            ...channels.map(({ name }) => [name, name]),
          ],
          day.channel,
        ),
      ),
      field(
        say("Day of the trades", "交易日期"),
        html("input", {
          type: "date",
          name: "date",
          required: true,
          value: day.date ?? yesterday(channels[0].time_zone),
        }),
      ),
      fields,
      html(
        "p",
        { class: "muted" },
        say(
          "A run may settle open payments. It replaces the day's earlier result, whose differences must then be accepted again.",
          "对账可能会更新未决支付的状态，并取代当天之前的结果；差异需要重新确认。",
        ),
      ),
      progress,
    ],
    async send(form) {
      show(progress, say("Working… A large statement can take a minute.", "正在对账……较大的对账单可能需要一分钟。"));
      const made = await send(
        form,
        channels.find(({ name }) => name === form.channel),
      )
        .catch(inOurLanguage)
        .finally(() => show(progress));
      if (made.stored) return made;
      throw refusal(
        say(
          `the day keeps its complete run, since this one is ${made.detail}`,
          `当天保留原有的完整结果，因为这次对账${translated(made.detail)}`,
        ),
      );
    },
  });
  if (run) go(address("run", { channel: run.channel, date: run.date }));
}

async function sendFile(form, { max_size: limit }) {
  if (form.file.size > limit) {
    throw refusal(
      say(`the file is over the limit of ${number(limit)} bytes`, `文件超过了 ${number(limit)} 字节的上限`),
    );
  }
  return upload(`${dayPath(form)}/statement${query({ charset: form.charset })}`, form.file);
}

const fileFields = () => [
  field(
    say("Statement (CSV, .xlsx, ZIP or gzip)", "对账单（CSV、.xlsx、ZIP 或 gzip）"),
    html("input", { type: "file", name: "file", required: true }),
  ),
  field(
    say("Encoding", "文件编码"),
    select({ name: "charset" }, [["", say("As configured", "按配置")], ...CHARSETS.map((name) => [name, name])]),
  ),
];

/** `day` has the channel and date to begin with, if any. */
export function runButtons(channels, day) {
  const button = (id, title, among, fields, send) =>
    among.length > 0 &&
    html(
      "button",
      {
        id,
        type: "button",
        "data-key": id,
        onclick: () => askForRun({ title, channels: among, day, fields: fields(), send }),
      },
      title,
    );
  return [
    button("upload", say("Upload a statement", "上传对账单"), channels, fileFields, sendFile),
    button(
      "fetch",
      say("Fetch and run", "获取并对账"),
      channels.filter(({ source }) => source),
      () => [],
      (form) => post(`${dayPath(form)}/run`, {}, RUN_TIMEOUT_MS),
    ),
  ];
}

export function askToAccept(run) {
  const differences = differenceCount(run.difference_count);
  return ask({
    title: say(`Accept ${differences}`, `确认 ${differences}`),
    confirm: say("Accept", "确认"),
    content: [
      html(
        "p",
        {},
        say(
          `This marks every difference of ${run.channel} on ${run.date} as explained, and ends their alert. It moves no money.`,
          `这会把 ${run.channel} 在 ${run.date} 的全部差异标记为已查明，并结束告警；不会变动任何资金。`,
        ),
      ),
      reasonField(say("What explains them", "差异的原因和处理方式")),
    ],
    send: ({ reason }) => post(`${dayPath(run)}/accept`, { id: run.id, reason }).catch(inOurLanguage),
  });
}
