package dev.switchback.statement;

/** What a statement's rows add up to, in minor units. */
public record Totals(long payments, long refunds, long paidTotal, long refundedTotal) {
  public static final Totals NONE = new Totals(0, 0, 0, 0);

  public Totals plus(Row row) {
    return row.refund()
        ? new Totals(payments, refunds + 1, paidTotal, Math.addExact(refundedTotal, row.amount()))
        : new Totals(payments + 1, refunds, Math.addExact(paidTotal, row.amount()), refundedTotal);
  }

  public Totals plus(Totals other) {
    return new Totals(
        payments + other.payments,
        refunds + other.refunds,
        Math.addExact(paidTotal, other.paidTotal),
        Math.addExact(refundedTotal, other.refundedTotal));
  }

  public long rows() {
    return payments + refunds;
  }
}
