package dev.switchback.incident;

import dev.switchback.incident.Figures.Figure;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The rules by which attempts and their orders enter the figures of one outage. */
record Account(Outage outage, Blame blame, Figures figures) {
  private static final Comparator<Trip> OLDEST_FIRST =
      Comparator.comparingLong(Trip::createdMs).thenComparing(Trip::attempt);

  /**
   * Counts an order's failures within the slice. The order itself, and so its amount, goes with its
   * first failure in any outage.
   *
   * @param order all of its attempts, at any time and on any channel
   */
  void addFailures(List<Trip> order, Slice slice) {
    boolean isFirst = true;
    for (Trip trip : order.stream().sorted(OLDEST_FIRST).toList()) {
      Optional<Outage> blamed = blame.failedIn(trip);
      if (blamed.isPresent()) {
        if (blamed.get().equals(outage) && slice.holds(trip)) {
          addFailure(trip, isFirst, order);
        }
        isFirst = false;
      }
    }
  }

  private void addFailure(Trip failed, boolean isFirst, List<Trip> order) {
    // A success before the failure was another purchase, under a name whose lock had ended.
    Optional<Trip> paid =
        order.stream()
            .filter(trip -> trip.state().isPaid() && trip.createdMs() >= failed.createdMs())
            .min(OLDEST_FIRST);
    Figure fate = paid.isPresent() ? Figure.RECOVERED : fateOfUnpaid(order);
    // The provider's word on a success may be all that tells an order's amount and currency.
    Trip priced = paid.filter(trip -> trip.amount() != 0).orElse(failed);
    long amount = isFirst ? priced.amount() : 0;
    figures.add(Figure.FAILED, 1, priced.currency(), amount);
    figures.add(fate, isFirst || paid.isPresent() ? 1 : 0, priced.currency(), amount);
  }

  private static Figure fateOfUnpaid(List<Trip> order) {
    return order.stream().anyMatch(Trip::mayStillBePaid) ? Figure.UNKNOWN : Figure.LOST;
  }

  /** For an attempt that moved on from any channel. */
  void addMoved(Trip trip) {
    if (blame.movedIn(trip).filter(outage::equals).isPresent()) {
      figures.addRerouted(trip.state().isPaid(), 1, trip.currency(), trip.amount());
    }
  }

  /** The diverted are added up in bulk. One that then failed in another outage belongs there. */
  void takeBackIfFailed(Trip diverted) {
    if (blame.failedIn(diverted).isPresent()) {
      figures.addRerouted(diverted.state().isPaid(), -1, diverted.currency(), -diverted.amount());
    }
  }
}
