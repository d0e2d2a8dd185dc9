#!/usr/bin/env bash
# Moves Redis Cluster slots, as planned by skewscope. It holds no secret and no key name.
#
#   bash plan.sh                  prints the steps and changes nothing
#   bash plan.sh --yes [OPTIONS]  makes the moves
#
# --user and the TLS options go to redis-cli. A password comes from REDISCLI_AUTH.
# REDIS_CLI names another client, such as valkey-cli. The script stops at the first error. After an
# error or an interruption, run it again: it reads its progress from the cluster.
set -euo pipefail
export LC_ALL=C

# The primaries, with the slots that each owned in the snapshot.
IDS=() HOSTS=() PORTS=() SLOTS=()
# Each move: slot, source, target (as indexes of the primaries), keys, bytes, largest key's bytes.
MOVES=()
IDS+=(77e604e837c56593340953831637224d9fbfbc74) HOSTS+=(127.0.0.1) PORTS+=(12804) SLOTS+=(0-8191)
IDS+=(a64591800f7a2f29f7d3e12fd81388ee93f7f065) HOSTS+=(127.0.0.1) PORTS+=(12381) SLOTS+=(8192-12287)
IDS+=(5af0dcd18a70abc6f5645fe5b111548cfdd3fbfb) HOSTS+=(127.0.0.1) PORTS+=(12320) SLOTS+=(12288-16383)
MOVES+=('8198 1 0 1 744 744')
MOVES+=('8202 1 0 2 336 184')
MOVES+=('8215 1 0 1 152 152')
MOVES+=('8218 1 0 1 1000 1000')
MOVES+=('8219 1 0 1 856 856')
MOVES+=('8223 1 0 1 872 872')
MOVES+=('8260 1 0 1 744 744')
MOVES+=('8261 1 0 1 744 744')
MOVES+=('8264 1 0 1 872 872')
MOVES+=('8273 1 0 1 616 616')
MOVES+=('8304 1 0 1 424 424')
MOVES+=('8307 1 0 1 616 616')
MOVES+=('8320 1 0 1 872 872')
MOVES+=('8329 1 0 1 984 984')
MOVES+=('8333 1 0 1 552 552')
MOVES+=('8362 1 0 1 616 616')
MOVES+=('8371 1 0 1 1368 1368')
MOVES+=('8372 1 0 1 184 184')
MOVES+=('8386 1 0 1 184 184')
MOVES+=('8415 1 0 1 152 152')
MOVES+=('8423 1 0 1 872 872')
MOVES+=('8426 1 0 1 552 552')
MOVES+=('8451 1 0 1 1000 1000')
MOVES+=('8452 1 0 1 168 168')
MOVES+=('8471 1 0 1 328 328')
MOVES+=('8472 1 0 1 728 728')
MOVES+=('8473 1 0 1 184 184')
MOVES+=('8481 1 0 1 616 616')
MOVES+=('8482 1 0 1 1624 1624')
MOVES+=('8511 1 0 1 168 168')
MOVES+=('8519 1 0 1 616 616')
MOVES+=('8552 1 0 3 2776 1624')
MOVES+=('8553 1 0 1 872 872')
MOVES+=('8597 1 0 1 744 744')
MOVES+=('8623 1 0 1 1368 1368')
MOVES+=('8624 1 0 1 872 872')
MOVES+=('8630 1 0 1 552 552')
MOVES+=('8633 1 0 1 744 744')
MOVES+=('8652 1 0 2 272 136')
MOVES+=('8657 1 0 1 184 184')
MOVES+=('8663 1 0 1 488 488')
MOVES+=('8671 1 0 1 984 984')
MOVES+=('8680 1 0 1 424 424')
MOVES+=('8689 1 0 1 1000 1000')
MOVES+=('8695 1 0 1 168 168')
MOVES+=('8697 1 0 1 424 424')
MOVES+=('8719 1 0 1 744 744')
MOVES+=('8735 1 0 1 1624 1624')
MOVES+=('8762 1 0 1 1368 1368')
MOVES+=('8770 1 0 1 744 744')
MOVES+=('8778 1 0 1 1624 1624')
MOVES+=('8801 1 0 1 360 360')
MOVES+=('8814 1 0 1 872 872')
MOVES+=('8815 1 0 1 536 536')
MOVES+=('8816 1 0 1 1624 1624')
MOVES+=('8826 1 0 1 168 168')
MOVES+=('8840 1 0 1 1000 1000')
MOVES+=('8841 1 0 1 152 152')
MOVES+=('8845 1 0 1 600 600')
MOVES+=('8865 1 0 1 488 488')
MOVES+=('8872 1 0 1 1112 1112')
MOVES+=('8879 1 0 1 168 168')
MOVES+=('8882 1 0 1 152 152')
MOVES+=('8888 1 0 1 1000 1000')
MOVES+=('8930 1 0 1 1368 1368')
MOVES+=('8943 1 0 1500 900000 600')
MOVES+=('8946 1 0 1 328 328')
MOVES+=('8957 1 0 1 1112 1112')
MOVES+=('9001 1 0 1 744 744')
MOVES+=('9017 1 0 1 1368 1368')
MOVES+=('9033 1 0 2 2096 1112')
MOVES+=('9039 1 0 1 136 136')
MOVES+=('9065 1 0 1 168 168')
MOVES+=('9072 1 0 1 152 152')
MOVES+=('9074 1 0 1 744 744')
MOVES+=('9076 1 0 1 136 136')
MOVES+=('9078 1 0 1 616 616')
MOVES+=('9095 1 0 1 184 184')
MOVES+=('9096 1 0 1 488 488')
MOVES+=('9102 1 0 1 1624 1624')
MOVES+=('9124 1 0 1 872 872')
MOVES+=('9148 1 0 1 152 152')
MOVES+=('9179 1 0 1 1624 1624')
MOVES+=('9185 1 0 1 1624 1624')
MOVES+=('9214 1 0 1 600 600')
MOVES+=('9221 1 0 1 424 424')
MOVES+=('9242 1 0 1 1112 1112')
MOVES+=('9279 1 0 2 1664 1112')
MOVES+=('9295 1 0 1 1368 1368')
MOVES+=('9308 1 0 1 1000 1000')
MOVES+=('9311 1 0 1 1128 1128')
MOVES+=('9324 1 0 1 136 136')
MOVES+=('9329 1 0 2 320 168')
MOVES+=('9352 1 0 1 856 856')
MOVES+=('9394 1 0 1 1368 1368')
MOVES+=('9401 1 0 1 152 152')
MOVES+=('9410 1 0 1 872 872')
MOVES+=('9415 1 0 1 552 552')
MOVES+=('9421 1 0 1 744 744')
MOVES+=('9423 1 0 1 184 184')
MOVES+=('9426 1 0 2 1008 872')
MOVES+=('9432 1 0 1 744 744')
MOVES+=('9434 1 0 1 744 744')
MOVES+=('9451 1 0 1 872 872')
MOVES+=('9470 1 0 1 552 552')
MOVES+=('9487 1 0 1 744 744')
MOVES+=('9497 1 0 1 1368 1368')
MOVES+=('9518 1 0 1 744 744')
MOVES+=('9531 1 0 1 1000 1000')
MOVES+=('9538 1 0 1 1624 1624')
MOVES+=('9547 1 0 1 552 552')
MOVES+=('9554 1 0 1 488 488')
MOVES+=('9559 1 0 1 744 744')
MOVES+=('9574 1 0 1 152 152')
MOVES+=('9577 1 0 2 2160 1624')
MOVES+=('9599 1 0 2 496 328')
MOVES+=('9605 1 0 1 424 424')
MOVES+=('9617 1 0 1 152 152')
MOVES+=('9639 1 0 1 872 872')
MOVES+=('9642 1 0 1 168 168')
MOVES+=('9643 1 0 1 744 744')
MOVES+=('9646 1 0 2 1792 1624')
MOVES+=('9655 1 0 2 320 168')
MOVES+=('9694 1 0 1 1112 1112')
MOVES+=('9695 1 0 1 872 872')
MOVES+=('9729 1 0 2 1024 872')
MOVES+=('9731 1 0 1 552 552')
MOVES+=('9733 1 0 1 1000 1000')
MOVES+=('9744 1 0 1 1368 1368')
MOVES+=('9750 1 0 1 616 616')
MOVES+=('9756 1 0 1 152 152')
MOVES+=('9765 1 0 1 872 872')
MOVES+=('9773 1 0 1 872 872')
MOVES+=('9787 1 0 1 536 536')
MOVES+=('9803 1 0 1 728 728')
MOVES+=('9865 1 0 1 1000 1000')
MOVES+=('9868 1 0 1 536 536')
MOVES+=('9879 1 0 1 1000 1000')
MOVES+=('9891 1 0 1 488 488')
MOVES+=('9897 1 0 1 600 600')
MOVES+=('9929 1 0 1 152 152')
MOVES+=('9940 1 0 1 744 744')
MOVES+=('9941 1 0 1 1000 1000')
MOVES+=('9945 1 0 1 872 872')
MOVES+=('9955 1 0 2 2240 1368')
MOVES+=('9966 1 0 1 424 424')
MOVES+=('9967 1 0 1 168 168')
MOVES+=('9970 1 0 1 136 136')
MOVES+=('9980 1 0 2 2240 1624')
MOVES+=('9999 1 0 1 168 168')
MOVES+=('10005 1 0 1 360 360')
MOVES+=('10006 1 0 1 168 168')
MOVES+=('10013 1 0 1 1368 1368')
MOVES+=('10017 1 0 1 488 488')
MOVES+=('10029 1 0 1 744 744')
MOVES+=('10030 1 0 1 1000 1000')
MOVES+=('10036 1 0 1 152 152')
MOVES+=('10040 1 0 1 600 600')
MOVES+=('10056 1 0 3 3096 1880')
MOVES+=('10080 1 0 1 728 728')
MOVES+=('10093 1 0 1 1880 1880')
MOVES+=('10098 1 0 2 2368 1624')
MOVES+=('10111 1 0 1 1000 1000')
MOVES+=('10127 1 0 1 536 536')
MOVES+=('10183 1 0 1 168 168')
MOVES+=('10202 1 0 2 1040 856')
MOVES+=('10206 1 0 1 168 168')
MOVES+=('10208 1 0 1 728 728')
MOVES+=('10209 1 0 1 136 136')
MOVES+=('10210 1 0 1 360 360')
MOVES+=('10239 1 0 1 984 984')
MOVES+=('10250 1 0 1 136 136')
MOVES+=('10263 1 0 1 136 136')
MOVES+=('10272 1 0 1 744 744')
MOVES+=('10284 1 0 1 152 152')
MOVES+=('10285 1 0 1 1000 1000')
MOVES+=('10289 1 0 1 136 136')
MOVES+=('10297 1 0 1 872 872')
MOVES+=('10311 1 0 1 168 168')
MOVES+=('10316 1 0 1 1112 1112')
MOVES+=('10329 1 0 1 488 488')
MOVES+=('10330 1 0 1 152 152')
MOVES+=('10353 1 0 1 872 872')
MOVES+=('10357 1 0 1 1000 1000')
MOVES+=('10374 1 0 1 1128 1128')
MOVES+=('10379 1 0 1 1624 1624')
MOVES+=('10383 1 0 1 168 168')
MOVES+=('10392 1 0 1 360 360')
MOVES+=('10397 1 0 1 1000 1000')
MOVES+=('10417 1 0 1 424 424')
MOVES+=('10433 1 0 2 2736 1368')
MOVES+=('10434 1 0 1 168 168')
MOVES+=('10462 1 0 1 1624 1624')
MOVES+=('10468 1 0 1 872 872')
MOVES+=('10471 1 0 1 872 872')
MOVES+=('10473 1 0 1 1000 1000')
MOVES+=('10489 1 0 2 672 488')
MOVES+=('10491 1 0 1 1368 1368')
MOVES+=('10500 1 0 1 168 168')
MOVES+=('10501 1 0 1 872 872')
MOVES+=('10503 1 0 1 872 872')
MOVES+=('10522 1 0 1 1368 1368')
MOVES+=('10554 1 0 1 744 744')
MOVES+=('10556 1 0 1 616 616')
MOVES+=('10559 1 0 1 152 152')
MOVES+=('10560 1 0 1 1000 1000')
MOVES+=('10589 1 0 1 744 744')
MOVES+=('10600 1 0 1 744 744')
MOVES+=('10602 1 0 1 984 984')
MOVES+=('10603 1 0 1 872 872')
MOVES+=('10604 1 0 1 488 488')
MOVES+=('10630 1 0 1 856 856')
MOVES+=('10649 1 0 1 1624 1624')
MOVES+=('10669 1 0 2 1456 856')
MOVES+=('10688 1 0 1 360 360')
MOVES+=('10705 1 0 1 136 136')
MOVES+=('10711 1 0 1 616 616')
MOVES+=('10717 1 0 1 536 536')
MOVES+=('10730 1 0 1 152 152')
MOVES+=('10743 1 0 1 168 168')
MOVES+=('10762 1 0 1 552 552')
MOVES+=('10765 1 0 1 424 424')
MOVES+=('10778 1 0 1 1000 1000')
MOVES+=('10794 1 0 1 184 184')
MOVES+=('10807 1 0 1 152 152')
MOVES+=('10808 1 0 1 984 984')
MOVES+=('10817 1 0 2 336 184')
MOVES+=('10824 1 0 1 1368 1368')
MOVES+=('10844 1 0 1 168 168')
MOVES+=('10854 1 0 1 1000 1000')
MOVES+=('10855 1 0 1 168 168')
MOVES+=('10861 1 0 1 1368 1368')
MOVES+=('10873 1 0 1 360 360')
MOVES+=('10874 1 0 1 168 168')
MOVES+=('10889 1 0 1 168 168')
MOVES+=('10895 1 0 1 984 984')
MOVES+=('10896 1 0 1 728 728')
MOVES+=('10915 1 0 1 616 616')
MOVES+=('10930 1 0 1 168 168')
MOVES+=('10932 1 0 1 152 152')
MOVES+=('10964 1 0 1 1368 1368')
MOVES+=('10970 1 0 1 744 744')
MOVES+=('11001 1 0 1 552 552')
MOVES+=('11007 1 0 2 1248 1112')
MOVES+=('11009 1 0 1 856 856')
MOVES+=('11038 1 0 1 1624 1624')
MOVES+=('11067 1 0 1 856 856')
MOVES+=('11083 1 0 2 704 536')
MOVES+=('11087 1 0 1 168 168')
MOVES+=('11143 1 0 2 320 168')
MOVES+=('11148 1 0 2 2352 1624')
MOVES+=('11155 1 0 1 1112 1112')
MOVES+=('11162 1 0 1 136 136')
MOVES+=('11169 1 0 2 688 552')
MOVES+=('11177 1 0 1 1368 1368')
MOVES+=('11225 1 0 1 984 984')
MOVES+=('11226 1 0 1 1128 1128')
MOVES+=('11260 1 0 1 984 984')
MOVES+=('11296 1 0 1 744 744')
MOVES+=('11324 1 0 1 168 168')
MOVES+=('11338 1 0 1 168 168')
MOVES+=('11341 1 0 1 1112 1112')
MOVES+=('11377 1 0 1 152 152')
MOVES+=('11382 1 0 1 1128 1128')
MOVES+=('11384 1 0 1 872 872')
MOVES+=('11394 1 0 1 168 168')
MOVES+=('11423 1 0 1 184 184')
MOVES+=('11428 1 0 1 184 184')
MOVES+=('11429 1 0 1 424 424')
MOVES+=('11433 1 0 1 1128 1128')
MOVES+=('11444 1 0 1 488 488')
MOVES+=('11449 1 0 1 136 136')
MOVES+=('11456 1 0 2 2224 1368')
MOVES+=('11487 1 0 1 1624 1624')
MOVES+=('11497 1 0 1 168 168')
MOVES+=('11508 1 0 2 2016 1880')
MOVES+=('11520 1 0 1 744 744')
MOVES+=('11523 1 0 1 744 744')
MOVES+=('11545 1 0 1 552 552')
MOVES+=('11546 1 0 1 744 744')
MOVES+=('11547 1 0 1 728 728')
MOVES+=('11588 1 0 1 168 168')
MOVES+=('11592 1 0 1 744 744')
MOVES+=('11609 1 0 1 168 168')
MOVES+=('11627 1 0 1 1624 1624')
MOVES+=('11647 1 0 1 152 152')
MOVES+=('11660 1 0 1 168 168')
MOVES+=('11692 1 0 2 2352 1368')
MOVES+=('11703 1 0 1 168 168')
MOVES+=('11737 1 0 1 872 872')
MOVES+=('11740 1 0 1 728 728')
MOVES+=('11777 1 0 1 136 136')
MOVES+=('11781 1 0 1 328 328')
MOVES+=('11815 1 0 1 184 184')
MOVES+=('11817 1 0 1 872 872')
MOVES+=('11818 1 0 1 424 424')
MOVES+=('11833 1 0 1 1368 1368')
MOVES+=('11834 1 0 2 304 168')
MOVES+=('11840 1 0 1 744 744')
MOVES+=('11846 1 0 1 1000 1000')
MOVES+=('11849 1 0 1 856 856')
MOVES+=('11852 1 0 1 184 184')
MOVES+=('11858 1 0 1 872 872')
MOVES+=('11877 1 0 1 872 872')
MOVES+=('11884 1 0 1 728 728')
MOVES+=('11908 1 0 1 168 168')
MOVES+=('11913 1 0 1 552 552')
MOVES+=('11918 1 0 1 728 728')
MOVES+=('11921 1 0 1 1368 1368')
MOVES+=('11929 1 0 1 168 168')
MOVES+=('11933 1 0 1 872 872')
MOVES+=('11947 1 0 1 1368 1368')
MOVES+=('11952 1 0 1 744 744')
MOVES+=('11977 1 0 1 136 136')
MOVES+=('11988 1 0 1 168 168')
MOVES+=('11995 1 0 1 1368 1368')
MOVES+=('12011 1 0 1 616 616')
MOVES+=('12015 1 0 1 184 184')
MOVES+=('12018 1 0 1 168 168')
MOVES+=('12030 1 0 1 728 728')
MOVES+=('12032 1 0 1 1368 1368')
MOVES+=('12047 1 0 1 136 136')
MOVES+=('12063 1 0 1 1112 1112')
MOVES+=('12073 1 0 1 152 152')
MOVES+=('12077 1 0 1 168 168')
MOVES+=('12084 1 0 1 168 168')
MOVES+=('12090 1 0 1 536 536')
MOVES+=('12094 1 0 1 424 424')
MOVES+=('12106 1 0 1 984 984')
MOVES+=('12120 1 0 1 872 872')
MOVES+=('12167 1 0 1 552 552')
MOVES+=('12173 1 0 2 1840 1112')
MOVES+=('12178 1 0 1 984 984')
MOVES+=('12182 1 0 1 1000 1000')
MOVES+=('12231 1 0 1 168 168')
MOVES+=('12232 1 0 1 488 488')
MOVES+=('12240 1 0 1 424 424')
MOVES+=('12257 1 0 1 168 168')
MOVES+=('12281 1 0 1 744 744')
MOVES+=('12284 1 0 2 304 152')
MOVES+=('12285 1 0 1 728 728')
MOVES+=('12301 2 0 2 1488 744')
MOVES+=('12302 2 0 1 184 184')
MOVES+=('12307 2 0 1 168 168')
MOVES+=('12333 2 0 1 328 328')
MOVES+=('12346 2 0 2 2736 1624')
MOVES+=('12355 2 0 1 152 152')
MOVES+=('12359 2 0 1 488 488')
MOVES+=('12362 2 0 1 856 856')
MOVES+=('12363 2 0 1 616 616')
MOVES+=('12382 2 0 1 136 136')
MOVES+=('12389 2 0 1 136 136')
MOVES+=('12398 2 0 2 1296 872')
MOVES+=('12407 2 0 1 872 872')
MOVES+=('12408 2 0 1 152 152')
MOVES+=('12427 2 0 2 1136 1000')
MOVES+=('12429 2 0 1 1624 1624')
MOVES+=('12443 2 0 1 872 872')
MOVES+=('12464 2 0 1 168 168')
MOVES+=('12486 2 0 1 136 136')
MOVES+=('12498 2 0 1 1000 1000')
MOVES+=('12508 2 0 1 616 616')
MOVES+=('12539 2 0 1 744 744')
MOVES+=('12541 2 0 1 536 536')
MOVES+=('12572 2 0 1 984 984')
MOVES+=('12596 2 0 1 616 616')
MOVES+=('12617 2 0 1 1368 1368')
MOVES+=('12621 2 0 1 168 168')
MOVES+=('12624 2 0 1 152 152')
MOVES+=('12628 2 0 1 1000 1000')
MOVES+=('12652 2 0 1 600 600')
MOVES+=('12655 2 0 1 616 616')
MOVES+=('12662 2 0 1 184 184')
MOVES+=('12677 2 0 1 152 152')
MOVES+=('12689 2 0 1 1368 1368')
MOVES+=('12696 2 0 1 488 488')
MOVES+=('12704 2 0 1 616 616')
MOVES+=('12707 2 0 1 152 152')
MOVES+=('12712 2 0 1 488 488')
MOVES+=('12734 2 0 1 136 136')
MOVES+=('12744 2 0 1 552 552')
MOVES+=('12763 2 0 1 984 984')
MOVES+=('12808 2 0 2 288 152')
MOVES+=('12810 2 0 1 616 616')
MOVES+=('12821 2 0 1 152 152')
MOVES+=('12826 2 0 1 1000 1000')
MOVES+=('12827 2 0 2 2992 1624')
MOVES+=('12846 2 0 1 136 136')
MOVES+=('12851 2 0 1 168 168')
MOVES+=('12862 2 0 1 1624 1624')
MOVES+=('12878 2 0 1 1624 1624')
MOVES+=('12881 2 0 1 1112 1112')
MOVES+=('12899 2 0 1 136 136')
MOVES+=('12907 2 0 1 1624 1624')
MOVES+=('12909 2 0 1 328 328')
MOVES+=('12916 2 0 1 616 616')
MOVES+=('12926 2 0 1 136 136')
MOVES+=('12937 2 0 1 1624 1624')
MOVES+=('12952 2 0 1 552 552')
MOVES+=('12972 2 0 1 600 600')
MOVES+=('12977 2 0 1 360 360')
MOVES+=('12982 2 0 1 152 152')
MOVES+=('12984 2 0 2 1232 872')
MOVES+=('12988 2 0 1 424 424')
MOVES+=('12992 2 0 1 168 168')
MOVES+=('12995 2 0 1 1880 1880')
MOVES+=('13020 2 0 1 1624 1624')
MOVES+=('13024 2 0 1 136 136')
MOVES+=('13051 2 0 1 184 184')
MOVES+=('13052 2 0 1 1000 1000')
MOVES+=('13062 2 0 1 152 152')
MOVES+=('13063 2 0 1 1000 1000')
MOVES+=('13080 2 0 1 1880 1880')
MOVES+=('13087 2 0 1 152 152')
MOVES+=('13097 2 0 1 744 744')
MOVES+=('13117 2 0 1 136 136')
MOVES+=('13123 2 0 1 1624 1624')
MOVES+=('13135 2 0 1 872 872')
MOVES+=('13160 2 0 1 728 728')
MOVES+=('13170 2 0 1 872 872')
MOVES+=('13217 2 0 1 1000 1000')
MOVES+=('13228 2 0 1 360 360')
MOVES+=('13231 2 0 1 1624 1624')
MOVES+=('13248 2 0 1 984 984')
MOVES+=('13262 2 0 2 336 168')
MOVES+=('13267 2 0 1 152 152')
MOVES+=('13279 2 0 1 600 600')
MOVES+=('13286 2 0 1 744 744')
MOVES+=('13301 2 0 1 168 168')
MOVES+=('13306 2 0 1 1112 1112')
MOVES+=('13313 2 0 1 728 728')
MOVES+=('13315 2 0 1 152 152')
MOVES+=('13324 2 0 1 1000 1000')
MOVES+=('13337 2 0 1 616 616')
MOVES+=('13347 2 0 1 616 616')
MOVES+=('13368 2 0 1 152 152')
MOVES+=('13371 2 0 2 1968 1368')
MOVES+=('13372 2 0 1 744 744')
MOVES+=('13387 2 0 1 1368 1368')
MOVES+=('13392 2 0 1 424 424')
MOVES+=('13429 2 0 1 136 136')
MOVES+=('13437 2 0 1 872 872')
MOVES+=('13452 2 0 1 984 984')
MOVES+=('13458 2 0 1 1000 1000')
MOVES+=('13472 2 0 1 168 168')
MOVES+=('13476 2 0 1 616 616')
MOVES+=('13484 2 0 1 1000 1000')
MOVES+=('13501 2 0 1 184 184')
MOVES+=('13515 2 0 1 184 184')
MOVES+=('13526 2 0 1 152 152')
MOVES+=('13549 2 0 1 184 184')
MOVES+=('13552 2 0 1 136 136')
MOVES+=('13564 2 0 1 728 728')
MOVES+=('13565 2 0 1 1000 1000')
MOVES+=('13567 2 0 1 552 552')
MOVES+=('13581 2 0 1 168 168')
MOVES+=('13582 2 0 1 872 872')
MOVES+=('13584 2 0 1 136 136')
MOVES+=('13601 2 0 1 872 872')
MOVES+=('13604 2 0 1 872 872')
MOVES+=('13609 2 0 1 1000 1000')
MOVES+=('13611 2 0 1 136 136')
MOVES+=('13622 2 0 1 152 152')
MOVES+=('13640 2 0 1 1368 1368')
MOVES+=('13667 2 0 1 856 856')
MOVES+=('13670 2 0 1 872 872')
MOVES+=('13707 2 0 1 872 872')
MOVES+=('13712 2 0 1 984 984')
MOVES+=('13757 2 0 1 488 488')
MOVES+=('13765 2 0 1 168 168')
MOVES+=('13774 2 0 1 424 424')
MOVES+=('13786 2 0 1 1624 1624')
MOVES+=('13798 2 0 1 872 872')
MOVES+=('13828 2 0 1 744 744')
MOVES+=('13829 2 0 1 168 168')
MOVES+=('13834 2 0 1 872 872')
MOVES+=('13839 2 0 1 360 360')
MOVES+=('13850 2 0 2 3504 1880')
MOVES+=('13896 2 0 1 168 168')
MOVES+=('13930 2 0 1 1624 1624')
MOVES+=('13934 2 0 1 152 152')
MOVES+=('13939 2 0 2 336 168')
MOVES+=('13952 2 0 1 152 152')
MOVES+=('13960 2 0 1 600 600')
MOVES+=('13981 2 0 1 168 168')
MOVES+=('13990 2 0 1 168 168')
MOVES+=('13997 2 0 2 2240 1624')
MOVES+=('14009 2 0 1 616 616')
MOVES+=('14011 2 0 1 168 168')
MOVES+=('14012 2 0 1 744 744')
MOVES+=('14014 2 0 1 872 872')
MOVES+=('14018 2 0 1 1368 1368')
MOVES+=('14026 2 0 1 744 744')
MOVES+=('14029 2 0 1 136 136')
MOVES+=('14032 2 0 1 152 152')
MOVES+=('14045 2 0 1 600 600')
MOVES+=('14077 2 0 1 872 872')
MOVES+=('14094 2 0 1 744 744')
MOVES+=('14097 2 0 1 424 424')
MOVES+=('14105 2 0 1 1112 1112')
MOVES+=('14117 2 0 1 872 872')
MOVES+=('14135 2 0 1 1000 1000')
MOVES+=('14140 2 0 1 1112 1112')
MOVES+=('14156 2 0 1 1368 1368')
MOVES+=('14163 2 0 1 1368 1368')
MOVES+=('14171 2 0 1 136 136')
MOVES+=('14176 2 0 1 152 152')
MOVES+=('14185 2 0 1 1112 1112')
MOVES+=('14205 2 0 1 152 152')
MOVES+=('14240 2 0 1 424 424')
MOVES+=('14243 2 0 1 1000 1000')
MOVES+=('14246 2 0 1 744 744')
MOVES+=('14248 2 0 1 152 152')
MOVES+=('14254 2 0 1 1368 1368')
MOVES+=('14261 2 0 2 288 152')
MOVES+=('14273 2 0 1 1368 1368')
MOVES+=('14302 2 0 1 856 856')
MOVES+=('14309 2 0 1 616 616')
MOVES+=('14314 2 0 1 744 744')
MOVES+=('14316 2 0 1 360 360')
MOVES+=('14331 2 0 1 1368 1368')
MOVES+=('14346 2 0 1 488 488')
MOVES+=('14353 2 0 1 552 552')
MOVES+=('14392 2 0 1 1112 1112')
MOVES+=('14403 2 0 2 304 168')
MOVES+=('14408 2 0 1 856 856')
MOVES+=('14412 2 0 1 744 744')
MOVES+=('14430 2 0 1 152 152')
MOVES+=('14450 2 0 1 1368 1368')
MOVES+=('14452 2 0 1 424 424')
MOVES+=('14461 2 0 1 488 488')
MOVES+=('14475 2 0 1 136 136')
MOVES+=('14479 2 0 1 856 856')
MOVES+=('14482 2 0 1 424 424')
MOVES+=('14486 2 0 1 152 152')
MOVES+=('14508 2 0 1 872 872')
MOVES+=('14512 2 0 1 552 552')
MOVES+=('14523 2 0 1 616 616')
MOVES+=('14560 2 0 1 600 600')
MOVES+=('14564 2 0 1 1000 1000')
MOVES+=('14589 2 0 1 184 184')
MOVES+=('14591 2 0 2 2736 1624')
MOVES+=('14618 2 0 1 744 744')
MOVES+=('14622 2 0 1 856 856')
MOVES+=('14645 2 0 1 424 424')
MOVES+=('14661 2 0 1 552 552')
MOVES+=('14669 2 0 1 152 152')
MOVES+=('14672 2 0 1 168 168')
MOVES+=('14676 2 0 1 488 488')
MOVES+=('14699 2 0 1 168 168')
MOVES+=('14718 2 0 1 872 872')
MOVES+=('14725 2 0 2 304 152')
MOVES+=('14732 2 0 2 1472 856')
MOVES+=('14733 2 0 1 328 328')
MOVES+=('14737 2 0 1 744 744')
MOVES+=('14740 2 0 1 488 488')
MOVES+=('14744 2 0 1 152 152')
MOVES+=('14748 2 0 1 152 152')
MOVES+=('14759 2 0 1 1368 1368')
MOVES+=('14776 2 0 1 856 856')
MOVES+=('14819 2 0 1 1368 1368')
MOVES+=('14820 2 0 1 616 616')
MOVES+=('14873 2 0 1 1112 1112')
MOVES+=('14884 2 0 1 1000 1000')
MOVES+=('14899 2 0 1 184 184')
MOVES+=('14924 2 0 1 984 984')
MOVES+=('14953 2 0 1 1624 1624')
MOVES+=('14954 2 0 1 424 424')
MOVES+=('15009 2 0 1 744 744')
MOVES+=('15021 2 0 1 552 552')
MOVES+=('15022 2 0 1 984 984')
MOVES+=('15025 2 0 1 728 728')
MOVES+=('15039 2 0 1 488 488')
MOVES+=('15040 2 0 1 168 168')
MOVES+=('15070 2 0 2 2352 1624')
MOVES+=('15078 2 0 1 168 168')
MOVES+=('15082 2 0 1 856 856')
MOVES+=('15099 2 0 1 168 168')
MOVES+=('15110 2 0 1 136 136')
MOVES+=('15130 2 0 1 984 984')
MOVES+=('15131 2 0 1 184 184')
MOVES+=('15136 2 0 2 768 600')
MOVES+=('15140 2 0 1 136 136')
MOVES+=('15141 2 0 1 328 328')
MOVES+=('15165 2 0 1 152 152')
MOVES+=('15167 2 0 1 1112 1112')
MOVES+=('15174 2 0 1 872 872')
MOVES+=('15192 2 0 1 872 872')
MOVES+=('15206 2 0 1 424 424')
MOVES+=('15210 2 0 1 1368 1368')
MOVES+=('15238 2 0 1 1000 1000')
MOVES+=('15240 2 0 1 1368 1368')
MOVES+=('15264 2 0 1 1000 1000')
MOVES+=('15265 2 0 1 744 744')
MOVES+=('15276 2 0 2 1872 1000')
MOVES+=('15277 2 0 1 1368 1368')
MOVES+=('15282 2 0 2 2992 1624')
MOVES+=('15309 2 0 1 744 744')
MOVES+=('15321 2 0 1 328 328')
MOVES+=('15323 2 0 1 360 360')
MOVES+=('15325 2 0 1 1624 1624')
MOVES+=('15336 2 0 1 488 488')
MOVES+=('15340 2 0 2 896 744')
MOVES+=('15349 2 0 1 152 152')
MOVES+=('15352 2 0 1 984 984')
MOVES+=('15355 2 0 1 552 552')
MOVES+=('15363 2 0 1 872 872')
MOVES+=('15397 2 0 1 168 168')
MOVES+=('15416 2 0 2 320 184')
MOVES+=('15417 2 0 1 856 856')
MOVES+=('15420 2 0 2 1072 744')
MOVES+=('15433 2 0 1 1368 1368')
MOVES+=('15475 2 0 1 1368 1368')
MOVES+=('15494 2 0 1 168 168')
MOVES+=('15497 2 0 1 1000 1000')
MOVES+=('15502 2 0 1 1368 1368')
MOVES+=('15515 2 0 1 168 168')
MOVES+=('15529 2 0 1 744 744')
MOVES+=('15531 2 0 1 872 872')
MOVES+=('15549 2 0 1 488 488')
MOVES+=('15553 2 0 1 872 872')
MOVES+=('15568 2 0 1 744 744')
MOVES+=('15573 2 0 1 1624 1624')
MOVES+=('15585 2 0 1 536 536')
MOVES+=('15600 2 0 1 168 168')
MOVES+=('15614 2 0 2 2480 1368')
MOVES+=('15625 2 0 1 872 872')
MOVES+=('15629 2 0 1 168 168')
MOVES+=('15634 2 0 1 424 424')
MOVES+=('15647 2 0 1 984 984')
MOVES+=('15668 2 0 1 616 616')
MOVES+=('15670 2 0 1 152 152')
MOVES+=('15680 2 0 1 552 552')
MOVES+=('15685 2 0 1 872 872')
MOVES+=('15717 2 0 1 360 360')
MOVES+=('15757 2 0 1 1368 1368')
MOVES+=('15784 2 0 1 1368 1368')
MOVES+=('15813 2 0 1 136 136')
MOVES+=('15815 2 0 1 552 552')
MOVES+=('15818 2 0 1 744 744')
MOVES+=('15832 2 0 1 984 984')
MOVES+=('15842 2 0 2 1984 1368')
MOVES+=('15843 2 0 1 136 136')
MOVES+=('15854 2 0 1 360 360')
MOVES+=('15858 2 0 1 488 488')
MOVES+=('15866 2 0 1 168 168')
MOVES+=('15870 2 0 2 336 168')
MOVES+=('15889 2 0 1 744 744')
MOVES+=('15895 2 0 1 1000 1000')
MOVES+=('15896 2 0 1 984 984')
MOVES+=('15897 2 0 2 1232 744')
MOVES+=('15903 2 0 1 616 616')
MOVES+=('15944 2 0 1 184 184')
MOVES+=('15949 2 0 1 1624 1624')
MOVES+=('15957 2 0 1 152 152')
MOVES+=('15976 2 0 1 1112 1112')
MOVES+=('16000 2 0 1 168 168')
MOVES+=('16010 2 0 1 728 728')
MOVES+=('16020 2 0 1 616 616')
MOVES+=('16038 2 0 1 152 152')
MOVES+=('16047 2 0 1 600 600')
MOVES+=('16048 2 0 1 1112 1112')
MOVES+=('16059 2 0 1 168 168')
MOVES+=('16077 2 0 1 872 872')
MOVES+=('16095 2 0 4 5248 1624')
MOVES+=('16122 2 0 1 1368 1368')
MOVES+=('16133 2 0 1 872 872')
MOVES+=('16155 2 0 1 1624 1624')
MOVES+=('16158 2 0 1 744 744')
MOVES+=('16161 2 0 1 1624 1624')
MOVES+=('16190 2 0 1 1112 1112')
MOVES+=('16198 2 0 1 168 168')
MOVES+=('16206 2 0 1 872 872')
MOVES+=('16224 2 0 1 152 152')
MOVES+=('16235 2 0 1 728 728')
MOVES+=('16253 2 0 1 152 152')
MOVES+=('16263 2 0 1 1624 1624')
MOVES+=('16266 2 0 1 168 168')
MOVES+=('16270 2 0 3 1464 744')
MOVES+=('16275 2 0 1 184 184')
MOVES+=('16300 2 0 1 1880 1880')
MOVES+=('16307 2 0 2 1456 728')
MOVES+=('16309 2 0 1 152 152')
MOVES+=('16322 2 0 1 744 744')
MOVES+=('16348 2 0 1 728 728')
MOVES+=('16365 2 0 1 1000 1000')

# One MIGRATE blocks both nodes, so it carries about this much, and at most that many keys.
BATCH_BYTES=1048576
BATCH_KEYS=500
# What a target needs beyond the keys: a connection's buffers, and room for its tables to grow.
SPARE_BYTES=524288
MIGRATE_TIMEOUT_MS=60000
SETTLE_SECONDS=60

fail() {
  printf 'plan.sh: %s\n' "$*" >&2
  exit 1
}

name() { printf '%s:%s' "${HOSTS[$1]}" "${PORTS[$1]}"; }

cli() {
  "$REDIS_CLI" -h "${HOSTS[$1]}" -p "${PORTS[$1]}" --no-raw \
    ${CLI_OPTIONS[@]+"${CLI_OPTIONS[@]}"} "${@:2}" 2>&1
}

# send NODE WORD... runs one command and sets $reply, or else $error.
send() {
  reply=$(cli "$@" </dev/null) || true
  check_reply "$1"
}

must() { send "$@" || fail "$error"; }

# Silence or noise must not pass for success: keys that left an unmarked slot would seem lost.
set_slot() {
  send "$1" CLUSTER SETSLOT "${@:2}" || return 1
  error="$(name "$1") did not confirm SETSLOT $2 $3: $reply"
  [[ $'\n'$reply == *$'\nOK' ]]
}

check_reply() {
  local node=$1 line
  reply=${reply//$'\r'/}
  [[ -n $reply ]] || reply='Error: no reply'
  while IFS= read -r line; do
    [[ $line == '(error) '* || $line != *') "'* ]] || continue # A key's name can say anything.
    case $line in
      '(error) '* | 'ERR '* | NOAUTH* | NOPERM* | Error* | 'Could not '* | *'AUTH failed'* | Unrecognized* | Invalid* | *'not found')
        # An unknown command's error goes on to quote its arguments.
        error="$(name "$node") said: ${line%%, with args*}"
        return 1
        ;;
    esac
  done <<<"$reply"
}

# The primaries as one node sees them: id, epoch and slots, without the marks of open slots.
view() {
  must "$1" CLUSTER NODES
  view=$(awk '$3 ~ /master/ && NF > 8 {
    slots = ""; for (i = 9; i <= NF; i++) if ($i !~ /^\[/) slots = slots " " $i
    if (slots != "") print $1, $7 slots }' <<<"$reply" | sort)
}

# Waits until the nodes agree. A target that has not heard of the last move would claim its next
# slot with too low an epoch, and could lose it again.
settle() {
  local deadline=$((SECONDS + SETTLE_SECONDS)) first=$1 node wanted
  shift
  for node in "$@"; do
    until view "$first" && wanted=$view && view "$node" && [[ $view == "$wanted" ]]; do
      ((SECONDS < deadline)) || fail "$(name "$first") and $(name "$node") still disagree about the slots."
      sleep 0.1
    done
  done
}

# Holds the cluster against the snapshot, allowing for this plan's own moves, and sets $progress to
# a line for each move that is begun or still to do.
check_cluster() {
  local node claims=''
  for node in "${!IDS[@]}"; do
    must "$node" CLUSTER INFO
    [[ $reply == *cluster_state:ok* ]] || fail "$(name "$node") does not say that the cluster is up: ${reply%%$'\n'*}"
    must "$node" CLUSTER NODES
    claims+="planned $node ${IDS[node]} $(name "$node") ${SLOTS[node]}"$'\n'
    claims+="actual $node $(grep myself <<<"$reply")"$'\n'
  done
  progress=$(awk '
    function stop(why) { print why; stopped = 1; exit 1 }
    function own(table, node, range,   ends, slot) {
      if (split(range, ends, "-") == 1) ends[2] = ends[1]
      for (slot = ends[1] + 0; slot <= ends[2] + 0; slot++) table[slot, node] = 1
    }
    $1 == "move" { order[++moves] = $0; slots[moves] = $2; from[$2] = $3; to[$2] = $4 }
    $1 == "planned" { id[$2] = $3; name[$2] = $4; for (i = 5; i <= NF; i++) own(planned, $2, $i) }
    $1 == "actual" {
      if ($3 != id[$2]) stop(name[$2] " is another node than it was")
      if ($5 !~ /master/) replica[$2] = 1
      for (i = 11; i <= NF; i++) {
        if ($i !~ /^\[/) { own(actual, $2, $i); continue }
        slot = substr($i, 2) + 0
        open[slot] = 1
        if (!(slot in from) || !($2 == from[slot] && $i == "[" slot "->-" peer[to[slot]] "]" ||
            $2 == to[slot] && $i == "[" slot "-<-" peer[from[slot]] "]"))
          stop("slot " slot " is open on " name[$2] ", and not by this plan")
      }
    }
    $1 == "id" { peer[$2] = $3 }
    END {
      if (stopped) exit 1
      for (claim in planned) {
        split(claim, part, SUBSEP); slot = part[1]
        if (!(claim in actual) && !(slot in to && (slot, to[slot]) in actual))
          stop(name[part[2]] " no longer owns slot " slot)
      }
      for (n = 1; n <= moves; n++) {
        slot = slots[n]; arrived = (slot, to[slot]) in actual
        if (to[slot] in replica) stop(name[to[slot]] " is no longer a primary")
        if (!arrived || slot in open || (slot, from[slot]) in actual)
          lines = lines n " " arrived " " (slot in open) substr(order[n], 5) "\n"
      }
      printf "%s", lines
    }' < <(
    printf 'move %s\n' "${MOVES[@]}"
    for node in "${!IDS[@]}"; do echo "id $node ${IDS[node]}"; done
    printf '%s' "$claims"
  )) || fail "The cluster no longer matches the snapshot: $progress. Take a new snapshot and plan again."
}

# has_room NODE BYTES: whether they fit under its maxmemory as it is now. Sets $limit.
has_room() {
  must "$1" INFO memory
  [[ $reply =~ used_memory:([0-9]+).*[^_]maxmemory:([0-9]+) ]] || fail "$(name "$1") did not tell its memory."
  limit=${BASH_REMATCH[2]}
  ((limit == 0 || BASH_REMATCH[1] + $2 <= limit))
}

# weigh NODE DATABASE QUESTIONS sets $weight: the keys' sizes now, and the largest one's payload.
weigh() {
  reply=$(cli "$1" -n "$2" <<<"$3") || true
  # A key that has just gone answers ASK.
  weight=$(awk '$1 == "(integer)" { n++; sum += $2; if ($2 > most) most = $2 } $2 == "ASK" { n++ }
    END { if (n) printf "%.0f", sum + most }' <<<"$reply")
  [[ -n $weight ]] || fail "$(name "$1") did not answer MEMORY USAGE, which a target with a maxmemory needs."
}

# Valkey clusters can have several databases, and MIGRATE takes keys from one at a time.
list_databases() {
  must "$1" INFO keyspace
  databases="0 $(sed -n 's/^db\([1-9][0-9]*\):.*/\1/p' <<<"$reply")"
}

# MIGRATE goes by standard input, where redis-cli reads back the quoting that it prints. So any key
# name survives, and the password does not show in ps.
move_keys() {
  local slot=$1 from=$2 to=$3 key_bytes=$4 database=$5 batch names questions line
  batch=$((BATCH_BYTES / key_bytes))
  batch=$((batch < 1 ? 1 : batch > BATCH_KEYS ? BATCH_KEYS : batch))
  must "$from" -n "$database" CLUSTER GETKEYSINSLOT "$slot" "$batch"
  until [[ $'\n'$reply == *$'\n(empty '* ]]; do
    names='' questions=''
    while IFS= read -r line; do
      [[ $line != *') "'* ]] || names+=" ${line#*) }" questions+="MEMORY USAGE ${line#*) } SAMPLES 256"$'\n'
    done <<<"$reply"
    [[ -n $names ]] || fail "$(name "$from") did not list the keys of slot $slot."
    # The slot may have grown since the snapshot, and a node over its limit evicts keys.
    if ((limit > 0)); then
      weigh "$from" "$database" "$questions"
      has_room "$to" $((weight + SPARE_BYTES)) ||
        fail "The rest of slot $slot would take $(name "$to") past its maxmemory. Raise that limit."
    fi
    # REPLACE: after an interrupted MIGRATE both nodes can hold a key, and clients use the source's.
    reply=$(printf '%s\n' \
      "MIGRATE ${HOSTS[to]} ${PORTS[to]} \"\" $database $MIGRATE_TIMEOUT_MS REPLACE $LOGIN KEYS$names" \
      "CLUSTER GETKEYSINSLOT $slot $batch" | cli "$from" -n "$database") || true
    check_reply "$from" || fail "$error"
    [[ $'\n'$reply == *$'\nOK\n'* || $'\n'$reply == *$'\nNOKEY\n'* ]] ||
      fail "$(name "$from") did not confirm MIGRATE for slot $slot."
  done
}

move_slot() {
  local arrived=$1 open=$2 slot=$3 from=$4 to=$5 keys=$6 bytes=$7 largest=$8 database
  if ((!arrived)); then
    # A key's payload is held while the key is rebuilt from it.
    has_room "$to" $((bytes + largest)) || ((open)) ||
      fail "Slot $slot would take $(name "$to") past its maxmemory. Take a new snapshot and plan again."
    set_slot "$to" "$slot" IMPORTING "${IDS[from]}" || fail "$error"
    open_slot=$slot
    set_slot "$from" "$slot" MIGRATING "${IDS[to]}" || fail "$error"
    # Only now can the slot gain no more keys on its source.
    list_databases "$from"
    for database in $databases; do
      move_keys "$slot" "$from" "$to" $((1 + bytes / (keys ? keys : 1))) "$database"
    done
    set_slot "$to" "$slot" NODE "${IDS[to]}" || fail "$error"
  fi
  # A source that has just lost its last slot may already have become a replica.
  set_slot "$from" "$slot" NODE "${IDS[to]}" || [[ $error == *'SETSLOT only with'* ]] || fail "$error"
  open_slot=''
}

mention_open_slot() {
  [[ -z ${open_slot:-} ]] ||
    echo "plan.sh: Slot $open_slot is half moved, and clients are redirected to its keys. Run this script again to finish it." >&2
}

hex_quoted() { printf '"%s"' "$(printf '%s' "$1" | od -An -v -tx1 | tr -d ' \n' | sed 's/../\\x&/g')"; }

# Any other option of redis-cli could change where commands go, or how replies look.
read_arguments() {
  local user=default
  CONFIRMED=0 CLI_OPTIONS=() LOGIN='' REDIS_CLI=${REDIS_CLI:-redis-cli}
  while (($#)); do
    case $1 in
      --yes) CONFIRMED=1 ;;
      --help) sed -n '2,9s/^# \{0,1\}//p' "$0" && exit ;;
      --tls | --insecure) CLI_OPTIONS+=("$1") ;;
      --user | --sni | --cacert | --cacertdir | --cert | --key | --tls-ciphers | --tls-ciphersuites)
        [[ ${2:---} != --* ]] || fail "$1 needs a value."
        CLI_OPTIONS+=("$1" "$2")
        [[ $1 != --user ]] || user=$2
        shift
        ;;
      -a | --pass | --askpass | -u) fail "Put the password in REDISCLI_AUTH, since the nodes need it too." ;;
      *) fail "The options are --yes, --user, --tls, --cacert, --cacertdir, --cert, --key, --sni, --insecure, --tls-ciphers and --tls-ciphersuites." ;;
    esac
    shift
  done
  # valkey-cli prefers its own variable, and MIGRATE must log in as the client does.
  local password=${REDISCLI_AUTH:-${VALKEYCLI_AUTH:-}}
  unset REDISCLI_AUTH VALKEYCLI_AUTH
  if [[ -n $password ]]; then
    export REDISCLI_AUTH=$password
    LOGIN="AUTH2 $(hex_quoted "$user") $(hex_quoted "$password")"
  fi
}

main() {
  local number arrived open slot from to keys bytes largest move pair='' last=''
  read_arguments "$@"
  if ((${#MOVES[@]} == 0)); then
    echo 'Nothing to move.'
    return
  fi
  if ((!CONFIRMED)); then
    for move in "${MOVES[@]}"; do
      read -r slot from to keys bytes largest <<<"$move"
      echo "Would move slot $slot from ${HOSTS[from]}:${PORTS[from]} to ${HOSTS[to]}:${PORTS[to]} ($keys keys, $bytes bytes)"
    done
    echo "Nothing was changed. Add --yes to make these ${#MOVES[@]} moves."
    return
  fi
  command -v "$REDIS_CLI" >/dev/null || fail "$REDIS_CLI is not installed. REDIS_CLI names another client."
  trap mention_open_slot EXIT
  check_cluster
  while read -r number arrived open slot from to keys bytes largest && [[ -n $number ]]; do
    if [[ $pair != "$from $to" ]]; then
      # Nodes disagree about a slot that has arrived until its source is told.
      if ((!arrived)) && [[ -z $last ]]; then settle "${!IDS[@]}"; fi
      if ((!arrived)) && [[ -n $last ]]; then settle "$last" "$from" "$to"; fi
      ((arrived)) || pair="$from $to"
    fi
    echo "[$number/${#MOVES[@]}] slot $slot from ${HOSTS[from]}:${PORTS[from]} to ${HOSTS[to]}:${PORTS[to]}"
    move_slot "$arrived" "$open" "$slot" "$from" "$to" "$keys" "$bytes" "$largest"
    last=$to
  done <<<"$progress"
  settle "${!IDS[@]}"
  check_cluster
  [[ -z $progress ]] || fail 'Some moves did not hold. Run this script again.'
  echo "Done: all ${#MOVES[@]} moves are made."
}

main "$@"
