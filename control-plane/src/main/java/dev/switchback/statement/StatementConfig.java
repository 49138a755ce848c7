package dev.switchback.statement;

import dev.switchback.config.Section;
import dev.switchback.config.Values;
import dev.switchback.payment.PaymentsConfig;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How a channel's daily statement is written, where it comes from, and when it is due. */
public record StatementConfig(
    Format format,
    Notation notation,
    @Nullable Mapping mapping,
    ZoneId timeZone,
    long maxSize,
    Duration midnightMargin,
    boolean settlePending,
    Daily daily) {

  public enum Format {
    WECHAT,
    ALIPAY,
    CSV
  }

  public enum DateOrder {
    DMY,
    MDY,
    YMD
  }

  /** How text, numbers and dates are spelt. What is unset must be evident from the file. */
  public record Notation(
      Charset charset,
      @Nullable Character separator,
      @Nullable Character decimalMark,
      @Nullable DateOrder dateOrder,
      @Nullable Currency currency,
      PaymentsConfig.AmountUnit amountUnit) {

    /** How many digits of a major amount follow the decimal mark. */
    public int minorDigits() {
      return currency == null ? 2 : currency.getDefaultFractionDigits();
    }
  }

  /** The headers of a bank's file, and the values of its type column. */
  public record Mapping(
      String order,
      String amount,
      @Nullable String time,
      @Nullable String reference,
      @Nullable String currency,
      @Nullable String type,
      List<String> paymentTypes,
      List<String> refundTypes,
      List<String> ignoredTypes,
      @Nullable String totalLabel) {}

  public record Daily(
      @Nullable Path folder,
      String filePattern,
      LocalTime readyAt,
      Duration retry,
      Duration overdueAfter,
      int catchUpDays) {}

  public static StatementConfig read(Section statement) {
    Format format = statement.required("format", Values.choice(Format.class));
    Notation notation = notation(statement, format);
    return new StatementConfig(
        format,
        notation,
        format == Format.CSV ? mapping(statement, notation) : null,
        statement.get("time_zone", Values::zone, ZoneId.of("Asia/Shanghai")),
        statement.get("max_size", Values::bytes, 1L << 30),
        statement.get("midnight_margin", Values::durationOrZero, Duration.ofMinutes(5)),
        statement.get("settle_pending", Values::bool, false),
        new Daily(
            statement.optionalPath("folder").orElse(null),
            statement.get("file_pattern", StatementConfig::filePattern, "*{date}*"),
            statement.get("ready_at", StatementConfig::timeOfDay, LocalTime.of(10, 0)),
            statement.get("retry", Values::duration, Duration.ofMinutes(30)),
            statement.get("overdue_after", Values::durationOrZero, Duration.ofHours(6)),
            statement.get("catch_up_days", Values.integer(1, 90), 7)));
  }

  public StatementConfig withCharset(Charset charset) {
    Notation other =
        new Notation(
            charset,
            notation.separator,
            notation.decimalMark,
            notation.dateOrder,
            notation.currency,
            notation.amountUnit);
    return new StatementConfig(
        format, other, mapping, timeZone, maxSize, midnightMargin, settlePending, daily);
  }

  private static Notation notation(Section statement, Format format) {
    Charset usual = format == Format.ALIPAY ? charset("GBK") : StandardCharsets.UTF_8;
    PaymentsConfig.AmountUnit major = PaymentsConfig.AmountUnit.MAJOR;
    return new Notation(
        statement.get("charset", StatementConfig::charset, usual),
        statement.optional("separator", StatementConfig::separator).orElse(null),
        statement.optional("decimal_mark", StatementConfig::decimalMark).orElse(null),
        statement.optional("date_order", Values.choice(DateOrder.class)).orElse(null),
        statement
            .optional("currency", StatementConfig::currency)
            .orElse(format == Format.CSV ? null : Currency.getInstance("CNY")),
        format == Format.CSV
            ? statement.get("amount_unit", Values.choice(PaymentsConfig.AmountUnit.class), major)
            : major);
  }

  private static Mapping mapping(Section statement, Notation notation) {
    Section columns = statement.section("columns");
    Section types = statement.section("types");
    Mapping mapping =
        new Mapping(
            columns.get("order", Values::text, "order"),
            columns.get("amount", Values::text, "amount"),
            columns.optional("time", Values::text).orElse(null),
            columns.optional("reference", Values::text).orElse(null),
            columns.optional("currency", Values::text).orElse(null),
            columns.optional("type", Values::text).orElse(null),
            types.list("payment", Values::text),
            types.list("refund", Values::text),
            types.list("ignore", Values::text),
            statement.optional("total_label", Values::text).orElse(null));
    if (mapping.type == null ? !types.keys().isEmpty() : mapping.paymentTypes.isEmpty()) {
      throw statement.error("types", "columns.type and types.payment go together");
    }
    if (mapping.currency != null && notation.currency == null) {
      throw statement.error("currency", "is required with columns.currency");
    }
    return mapping;
  }

  /** GB18030 contains GBK, and the rarer characters that names bring into such files. */
  public static Charset charset(String name) {
    try {
      return Charset.forName(name.matches("(?i)GBK|GB2312") ? "GB18030" : name);
    } catch (IllegalArgumentException e) {
      throw Values.expected("a charset such as UTF-8, GBK or windows-1252", name);
    }
  }

  private static char separator(String text) {
    if (text.equals("tab")) {
      return '\t';
    }
    if (!text.matches("[^\\w\"\\r\\n]") || text.length() != 1) {
      throw Values.expected("one punctuation mark, or tab", text);
    }
    return text.charAt(0);
  }

  private static char decimalMark(String text) {
    if (!text.matches("[.,]")) {
      throw Values.expected("\".\" or \",\"", text);
    }
    return text.charAt(0);
  }

  private static Currency currency(String code) {
    return Currency.getAvailableCurrencies().stream()
        .filter(known -> known.getCurrencyCode().equalsIgnoreCase(code))
        .filter(known -> known.getDefaultFractionDigits() >= 0)
        .findAny()
        .orElseThrow(() -> Values.expected("an ISO 4217 code such as CNY", code));
  }

  private static String filePattern(String text) {
    if (!text.contains("{date}") || text.contains("/")) {
      throw Values.expected("a file name with {date} in it, such as bill_{date}.csv", text);
    }
    return text;
  }

  private static LocalTime timeOfDay(String text) {
    try {
      return LocalTime.parse(text, DateTimeFormatter.ofPattern("H:mm", Locale.ROOT));
    } catch (DateTimeParseException e) {
      throw Values.expected("a time of day such as 10:00", text);
    }
  }
}
