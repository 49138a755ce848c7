package dev.switchback.reconcile;

import static java.util.Objects.requireNonNull;

import dev.switchback.statement.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Puts each row in the bucket of the number that the journal knows its payment by. Rows whose
 * number may stand for another wait for a look-up, which is made for many at once.
 */
final class Placing {
  private static final int ROWS_PER_QUERY = 2000;

  private final String channel;
  private final Bookings bookings;
  private final Buckets buckets;
  private final Provenance provenance;
  private final boolean hasParts;
  private final List<Row> rows = new ArrayList<>();
  private final List<String> oddNumbers = new ArrayList<>();

  Placing(String channel, Bookings bookings, Buckets buckets, Provenance provenance) {
    this.provenance = provenance;
    this.channel = channel;
    this.bookings = bookings;
    this.buckets = buckets;
    hasParts = bookings.hasParts(channel);
  }

  void add(Row row) {
    if (!hasParts && row.merchantOrder().isEmpty()) {
      place(row, Place.under(row.order()));
      return;
    }
    rows.add(row);
    if (rows.size() == ROWS_PER_QUERY) {
      placeRows();
    }
  }

  private void place(Row row, Place place) {
    buckets.add(row, place);
    if (!row.refund()) {
      provenance.addPayment(place.number());
    }
  }

  void addOdd(String number) {
    buckets.addOdd(number);
    if (hasParts) {
      oddNumbers.add(number);
      if (oddNumbers.size() == ROWS_PER_QUERY) {
        placeOddRows();
      }
    }
  }

  void finish() {
    placeRows();
    placeOddRows();
  }

  private void placeOddRows() {
    wholesOf(oddNumbers).values().forEach(buckets::addOdd);
    oddNumbers.clear();
  }

  private Map<String, String> wholesOf(List<String> numbers) {
    return hasParts ? bookings.wholesOf(channel, numbers) : Map.of();
  }

  private void placeRows() {
    Map<String, String> wholes = wholesOf(rows.stream().map(Row::order).toList());
    Map<String, List<Booking>> named =
        bookings.listedAs(
            channel,
            rows.stream()
                .filter(row -> wholes.containsKey(row.order()) || !row.merchantOrder().isEmpty())
                .map(Row::order)
                .toList());
    List<String> orders =
        rows.stream()
            .filter(row -> !wholes.containsKey(row.order()) && !named.containsKey(row.order()))
            .map(Row::merchantOrder)
            .filter(order -> !order.isEmpty())
            .toList();
    // The service may have given the provider a number of its own for the order.
    Map<String, List<Booking>> byOrder = bookings.byNumber(channel, orders);
    for (Row row : rows) {
      String number = row.order();
      List<Booking> namesakes = named.getOrDefault(number, List.of());
      String whole = wholes.get(number);
      // A part's success may have been heard of before its whole was known.
      if (whole != null && namesakes.stream().allMatch(Booking::unseen)) {
        place(row, new Place(whole, number, "", ""));
      } else if (!namesakes.isEmpty() || row.merchantOrder().isEmpty()) {
        place(row, Place.under(number));
      } else {
        placeAmong(row, byOrder.getOrDefault(row.merchantOrder(), List.of()));
      }
    }
    rows.clear();
  }

  private void placeAmong(Row row, List<Booking> ofItsOrder) {
    List<Booking> here = ofItsOrder.stream().filter(one -> one.channel().equals(channel)).toList();
    Booking owner =
        here.stream()
            .filter(one -> row.merchantOrder().equals(one.channelReference()))
            .findAny()
            .or(() -> ownerAmong(here))
            .orElse(null);
    if (owner == null) {
      place(row, new Place(row.order(), "", row.order(), row.merchantOrder()));
      return;
    }
    place(row, new Place(requireNonNull(owner.number()), "", row.order(), ""));
    if (owner.channelReference() == null && !row.refund()) {
      buckets.addAlias(row);
    }
  }

  /**
   * The one attempt that a row of an unknown number can be about: one whose answer was lost, or one
   * that is paid. An attempt that ended unpaid comes into question only if all did.
   */
  static Optional<Booking> ownerAmong(List<Booking> attempts) {
    List<Booking> live = attempts.stream().filter(one -> !one.isUnpaid()).toList();
    List<Booking> candidates =
        live.isEmpty()
            ? attempts.stream().filter(one -> one.channelReference() == null).toList()
            : live;
    return candidates.stream()
        .filter(one -> candidates.size() == 1)
        .filter(one -> one.channelReference() == null || one.succeeded())
        .findAny();
  }
}
