package dev.switchback.sandbox.alipay;

import dev.switchback.sandbox.channel.Books.Movement;
import dev.switchback.sandbox.channel.Days;
import dev.switchback.sandbox.channel.Order;
import dev.switchback.sandbox.channel.Yuan;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** The trade bill: a ZIP of a detail file and a summary, with names and contents in GBK. */
final class AlipayBill {
  private static final String ACCOUNT = Alipay.SELLER_ID + "0156";
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy年MM月dd日 HH:mm:ss").withZone(Days.ZONE);
  private static final String DETAILS =
      """
      #支付宝业务明细查询
      #账号：[%s]
      #起始日期：[%s]   终止日期：[%s]
      #-----------------------------------------业务明细列表----------------------------------------
      支付宝交易号,商户订单号,业务类型,商品名称,创建时间,完成时间,门店编号,门店名称,操作员,终端号,对方账户,\
      订单金额（元）,商家实收（元）,支付宝红包（元）,集分宝（元）,支付宝优惠（元）,商家优惠（元）,券核销金额（元）,\
      券名称,商家红包消费金额（元）,卡消费金额（元）,退款批次号/请求号,服务费（元）,分润（元）,备注
      %s#-----------------------------------------业务明细列表结束------------------------------------
      #交易合计：%d笔，商家实收共%s元，商家优惠共0.00元
      #退款合计：%d笔，商家实收退款共%s元，商家优惠退款共0.00元
      #导出时间：[%s]
      """;
  private static final String SUMMARY =
      """
      #支付宝业务汇总查询
      #账号：[%s]
      门店编号,门店名称,交易订单总笔数,退款订单总笔数,订单金额（元）
      合计,,%d,%d,%s
      """;

  private AlipayBill() {}

  static byte[] of(LocalDate day, List<Movement> movements, Instant now) {
    StringBuilder rows = new StringBuilder();
    movements.forEach(movement -> rows.append(row(movement)));
    long refunds = movements.stream().filter(movement -> movement.refund() != null).count();
    long payments = movements.size() - refunds;
    long paid = movements.stream().mapToLong(Movement::paid).sum();
    long refunded = movements.stream().mapToLong(Movement::refunded).sum();
    String details =
        DETAILS.formatted(
            ACCOUNT,
            TIME.format(day.atStartOfDay()),
            TIME.format(day.plusDays(1).atStartOfDay()),
            rows,
            payments,
            Yuan.of(paid),
            refunds,
            Yuan.of(-refunded),
            TIME.format(now));
    String summary = SUMMARY.formatted(ACCOUNT, payments, refunds, Yuan.of(paid - refunded));
    String name = ACCOUNT + "_" + DateTimeFormatter.BASIC_ISO_DATE.format(day) + "_业务明细";
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(packed, Alipay.GBK)) {
      add(zip, name + "(汇总).csv", summary);
      add(zip, name + ".csv", details);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return packed.toByteArray();
  }

  private static void add(ZipOutputStream zip, String name, String text) throws IOException {
    zip.putNextEntry(new ZipEntry(name));
    zip.write(text.replace("\n", "\r\n").getBytes(Alipay.GBK));
  }

  private static String row(Movement movement) {
    Order order = movement.order();
    Order.Refund refund = movement.refund();
    String amount = Yuan.of(movement.paid() - movement.refunded());
    return String.join(
        ",",
        order.transactionId() + "\t",
        order.number() + "\t",
        refund == null ? "交易\t" : "退款\t",
        cell(order.subject()),
        Days.TIME.format(order.createdAt()),
        Days.TIME.format(movement.at()),
        "\t,\t,\t,\t",
        Alipay.BUYER + "\t",
        amount,
        amount,
        "0.00,0.00,0.00,0.00,0.00,,0.00\t,0.00",
        refund == null ? "\t" : cell(refund.number() + "\t"),
        Yuan.of(-movement.fee()),
        "0.00,\n");
  }

  private static String cell(String text) {
    String line = text.replaceAll("[\r\n]", " ");
    return line.contains(",") || line.contains("\"")
        ? '"' + line.replace("\"", "\"\"") + '"'
        : line;
  }
}
