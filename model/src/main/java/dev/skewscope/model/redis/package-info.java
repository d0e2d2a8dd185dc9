/** Facts about Redis and Valkey that both collection and analysis need. */
@NullMarked
package dev.skewscope.model.redis;

import org.jspecify.annotations.NullMarked;
