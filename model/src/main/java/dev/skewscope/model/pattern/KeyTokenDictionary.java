package dev.skewscope.model.pattern;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/**
 * Words that are common in key names. With few keys as evidence, such a word is treated as a fixed
 * token that is safe to disclose. With many keys, statistics decide, in any language.
 */
final class KeyTokenDictionary {
  private static final Set<String> WORDS =
      parseWordSet(
          """
          ab abuse accept access account ack acl action activation active activity ad add addr
          address admin affiliate agent agg aggregate alarm album alert alias all allow allowlist
          alpha amount analytic analytics android announcement anon anonymous answer api app
          application appointment approval archive area article asset assign assignment async
          attach attachment attempt attr attribute auction audience audio audit auth
          authentication author authorization authorize auto autocomplete availability available
          avatar avg award backend backlog backoff backup badge balance ban bank banner base
          basket batch battle beat benchmark best bet beta bid billing bind binding bitmap
          blacklist blob block blocklist blog bloom board body bonus book booking bookmark bot
          bound box branch brand breaker broadcast broker browser bucket budget buffer build bulk
          bull bullmq bundle business busy buyer by cable cache cached calc calendar call callback
          campaign cancel candidate candle cap capacity captcha card carrier cart catalog category
          cdn celery cell cert cfg challenge change channel chapter charge chart chat check
          checkout checkpoint child chord chunk circuit city claim class cleanup click client
          close cluster cnt code collection column command comment commit common community company
          complete component compute concurrency conf config configuration confirm conn connection
          connector consent consumer contact container content context contract control controller
          conversation conversion cookie cooldown core count counter country coupon course crawl
          crawler create credential credit critical cron csrf ctx currency current cursor custom
          customer daily dashboard data database dataset date day db dead deal debounce debug
          decision decorator dedup dedupe default defer delay delete delivery delta demo deny
          department dependency deploy deployment description detail dev development device dialog
          dict diff digest direct directory disable discount discovery dispatch distance
          distributed django dlq dm dns doc document domain done download draft driver dump
          duplicate duration edge edit editor election email embed embedding employee enable end
          endpoint engine enrollment entitlement entity entry env episode error estimate eta etag
          event exchange exec execution exp experiment expiration expire expiry export ext
          external facet fail failure fallback fan fanout favorite favourite feature feed feedback
          fetch field file filter find fingerprint finish first flag flash fleet flight flow folder
          follow follower forecast form format forum fragment framework fraud free freq frequency
          friend frontend full function funnel gallery game gate gateway gauge general geo geocode
          geohash get gift global goal goods grade graph graphql grid group grpc guard guest guild
          handle handler hangfire hash hashtag header health heartbeat height high hint history
          hit hll hold home homepage hook horizon host hot hotel hour hourly html http https hub
          icon id idem idempotency idempotent identity idle idx illuminate image img import
          impression inbound inbox incoming index inflight info ingest input insight install
          instance integration intent interaction interest internal interval inventory invitation
          invite invoice io ios ip issue item java job join journal json jti jwks jwt key keyword
          kombu kv label lang language laravel last latency latest layer layout lead leader
          leaderboard league lease ledger legacy lesson level library license like limit limiter
          line link list listener listing live load lobby local locale location lock log login
          logout long lookup low loyalty mail mailbox mailer main maintenance manager manifest map
          mapping marker market marketing master match matchmaking max media meeting member
          membership memo memory mention menu merchant message meta metadata meter method metric
          mfa migration min minute miss mobile mode model moderation module monitor month monthly
          movie msg mutex name namespace nav network new news next node nonce normal note notif
          notification notify ns num number oauth obj object offer offline offset oidc old online
          op open operation option order org organization origin otp out outbound outbox outgoing
          output overview owner pack package packet page pagination param parent participant
          partition partner party password path pattern pause pay payload payment payout peer
          pending per perm permission person phone photo php phpredis pidbox ping pipeline place
          plan platform play player playlist plugin point policy poll pool popular popularity
          portfolio pos position post pref preference prefix premium presence preview price
          pricing primary principal prioritized priority private proc process processor prod
          producer product production profile progress project promo promotion prompt property
          provider proxy pub public publish publisher pubsub purchase push qa quantity query
          question queue quiz quota quote rack rail range rank ranking rate rating raw reaction
          read reader ready realtime reason rec receipt recent recipe recommend recommendation
          record recovery recurring redirect redis redisson redlock ref referral refresh refund
          region register registration registry relate relation release remember reminder remote
          render repeat replay replica reply repo report repository req request res reservation
          reserve reset resolve resource resp response resque rest restaurant result resume retry
          revenue review revision revoke reward ride risk rl role rollout rollup room root round
          route router routing row rpc rq rule run runner runtime sale sample sandbox save scan
          scene schedule scheduler schema scope score screen script search season seat second
          secret section secure security seen segment seller semaphore send sender sensor sent seo
          seq sequence serial series server service sess session set setting settlement shadow
          shard share shipment shipping shop shopping short show sid sidekiq sign signal signature
          signup similar site sitemap size sku slave slot slow slug sms snapshot social socket
          song sort source space spam span spec sport spring sql src sso stack staff stage staging
          stale stall start stat state static station statistic status step stock stop storage
          store story strategy stream string student sub subject submission subscribe subscriber
          subscription success suggest suggestion sum summary supplier support survey switch
          symbol symfony sync sys system table tag target task tax team telemetry temp template
          tenant term test text theme thread threshold throttle thumb thumbnail tick ticker ticket
          tier tile time timeline timeout timer timestamp title tmp to today todo toggle token top
          topic total tournament trace track tracker trade traffic trans transaction transfer
          transient translation tree trend trial trigger trip ts ttl tweet tx txn type uid unack
          unique unit unread update upload upstream uri url usage user username util uuid uv valid
          validation value variant vector vehicle vendor verification verify version video view
          viewer visit visitor vote voucher wait waitlist wallet warehouse warm watch watcher
          watchlist weather web webhook websocket week weekly weight whitelist widget window
          wishlist word work worker workflow workspace world wp write ws xml year yearly zone zset
          2fa a11y b2b b2c base64 e2e ec2 http2 i18n ipv4 ipv6 k8s l10n md5 mp3 mp4 oauth1 oauth2
          p2p s3 sha1 sha256 sha512 utf8 x509
          """);

  /** The token after one of these is a personal name or a secret, unless it is a known word. */
  private static final Set<String> OWNER_WORDS =
      parseWordSet(
          """
          account author cart client company customer inbox login member merchant org organization
          owner player profile seller sess session shop site store team tenant token user username
          vendor workspace
          """);

  private static final Set<String> CALENDAR_WORDS =
      parseWordSet("jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun");

  private static final String[] INFLECTION_SUFFIXES = {"s", "es", "d", "ed", "ing", "er", "ers"};
  private static final int MIN_PART_LENGTH = 3;

  private KeyTokenDictionary() {}

  /** Whether the word is made of known ones, as {@code userProfiles} and {@code shard*} are. */
  static boolean isKnownWord(String word) {
    if (WORDS.contains(word) || isVersion(word)) {
      return true;
    }
    int letterCount = 0;
    for (int index = 0; index < word.length(); ) {
      int start = index++;
      char first = word.charAt(start);
      if (SkeletonAlphabet.isDigit(first) || SkeletonAlphabet.isWildcard(first)) {
        continue;
      }
      boolean capitals =
          index < word.length() && SkeletonAlphabet.isUpper(first) && isUpper(word, index);
      while (index < word.length() && (capitals ? isUpper(word, index) : isLower(word, index))) {
        index++;
      }
      if (!isKnownPart(word.substring(start, index).toLowerCase(Locale.ROOT))) {
        return false;
      }
      letterCount += index - start;
    }
    return letterCount >= (word.length() == letterCount ? 2 : MIN_PART_LENGTH);
  }

  /** Whether the word is listed with its digits, as {@code oauth2} is. */
  static boolean containsExactWord(String word) {
    return WORDS.contains(word.toLowerCase(Locale.ROOT));
  }

  static boolean isVersion(String word) {
    return word.length() > 1
        && word.length() < 4
        && Character.toLowerCase(word.charAt(0)) == 'v'
        && SkeletonAlphabet.isDigit(word.charAt(1))
        && SkeletonAlphabet.isDigit(word.charAt(word.length() - 1));
  }

  static boolean isOwnerWord(String word) {
    String lower = word.toLowerCase(Locale.ROOT);
    return OWNER_WORDS.contains(
            lower.endsWith("s") ? lower.substring(0, lower.length() - 1) : lower)
        || OWNER_WORDS.contains(lower);
  }

  /**
   * Whether the token after {@code prefix} identifies an owner. The start of a hash tag also
   * counts.
   */
  static boolean endsWithOwnerWord(String prefix) {
    int end = prefix.length();
    while (end > 0 && SkeletonAlphabet.findWordEnd(prefix, end - 1) < end) {
      end--;
    }
    int start = end;
    while (start > 0 && SkeletonAlphabet.findWordEnd(prefix, start - 1) >= end) {
      start--;
    }
    return prefix.endsWith("{") || isOwnerWord(prefix.substring(start, end));
  }

  /** Whether it looks like a country code, a locale, a month or a fragment of a serial number. */
  static boolean isCode(String word) {
    long letterCount =
        word.chars()
            .filter(character ->
                SkeletonAlphabet.isText(character) && !SkeletonAlphabet.isDigit(character))
            .count();
    return letterCount <= 2
        || (letterCount <= 4 && letterCount < word.length())
        || CALENDAR_WORDS.contains(word.toLowerCase(Locale.ROOT));
  }

  /** The length of the known words, each with one separator after it, that the text starts with. */
  static int findKnownPrefixLength(String text) {
    int wordStart = 0;
    int end = SkeletonAlphabet.findWordEnd(text, 0);
    while (end + 1 < text.length() && isKnownWord(text.substring(wordStart, end))) {
      wordStart = end + 1;
      end = SkeletonAlphabet.findWordEnd(text, wordStart);
    }
    return wordStart;
  }

  private static boolean isKnownPart(String part) {
    boolean isKnown = isKnownInflection(part);
    for (int index = MIN_PART_LENGTH;
        !isKnown && index <= part.length() - MIN_PART_LENGTH;
        index++) {
      isKnown =
          WORDS.contains(part.substring(0, index)) && isKnownInflection(part.substring(index));
    }
    return isKnown;
  }

  private static boolean isKnownInflection(String word) {
    for (String suffix : INFLECTION_SUFFIXES) {
      int stemLength = word.length() - suffix.length();
      if (stemLength >= 2
          && word.endsWith(suffix)
          && WORDS.contains(word.substring(0, stemLength))) {
        return true;
      }
    }
    return WORDS.contains(word)
        || (word.endsWith("ies") && WORDS.contains(word.substring(0, word.length() - 3) + "y"));
  }

  private static boolean isUpper(String word, int index) {
    return SkeletonAlphabet.isUpper(word.charAt(index));
  }

  private static boolean isLower(String word, int index) {
    return SkeletonAlphabet.isLower(word.charAt(index));
  }

  private static Set<String> parseWordSet(String words) {
    return new HashSet<>(Arrays.asList(words.replace('\n', ' ').split(" ")));
  }
}
