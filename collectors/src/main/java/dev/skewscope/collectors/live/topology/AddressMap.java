package dev.skewscope.collectors.live.topology;

import dev.skewscope.collectors.resp.Address;
import dev.skewscope.model.error.BadInputException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** Maps addresses that a deployment announces to addresses that are reachable from here. */
public record AddressMap(Map<String, String> entries) {
  public static final AddressMap NONE = new AddressMap(Map.of());

  private static final String ANY_HOST = "*";

  /**
   * Each mapping is {@code FROM=TO}. A side without a port keeps the port, and {@code *} is any
   * host.
   */
  public static AddressMap parse(List<String> mappings) {
    Map<String, String> entries = new HashMap<>();
    for (String entry : mappings) {
      String[] addressPair = entry.strip().split("\\s*=\\s*", -1);
      boolean isValid =
          addressPair.length == 2
              && Address.parse(addressPair[0].replaceFirst("^\\*(?=:|$)", "any"), 1).isPresent()
              && Address.parse(addressPair[1], 1).isPresent();
      if (!isValid) {
        throw new BadInputException(
            "--map takes FROM=TO, such as 10.0.0.5:6379=localhost:7001, 10.0.0.5=db1.example.com"
                + " or '*=localhost'.");
      }
      String previous = entries.put(addressPair[0].toLowerCase(Locale.ROOT), addressPair[1]);
      if (previous != null && !previous.equals(addressPair[1])) {
        throw new BadInputException(
            "--map has conflicting entries for %s: %s and %s."
                .formatted(addressPair[0], previous, addressPair[1]));
      }
    }
    return new AddressMap(entries);
  }

  /** Returns the reachable address of each of {@code addresses} that an entry matches. */
  public Map<String, String> mapAddresses(List<String> addresses) {
    Map<String, String> mappedAddresses = new TreeMap<>();
    for (String address : addresses) {
      Address.parse(address, Address.DEFAULT_PORT)
          .flatMap(parsedAddress -> findMapping(List.of(parsedAddress)))
          .ifPresent(reachableAddress -> mappedAddresses.put(address, reachableAddress.toString()));
    }
    return mappedAddresses;
  }

  /** Applies the most specific entry that matches any of {@code names}. */
  Optional<Address> findMapping(List<Address> names) {
    List<Function<Address, String>> keyFunctions =
        List.of(
            Address::toString,
            name -> name.toString().replaceFirst(":\\d+$", ""),
            name -> ANY_HOST + ":" + name.port(),
            _ -> ANY_HOST);
    for (Function<Address, String> keyFunction : keyFunctions) {
      for (Address name : names) {
        String mappedAddress = entries.get(keyFunction.apply(name).toLowerCase(Locale.ROOT));
        if (mappedAddress != null) {
          return Address.parse(mappedAddress, name.port());
        }
      }
    }
    return Optional.empty();
  }
}
