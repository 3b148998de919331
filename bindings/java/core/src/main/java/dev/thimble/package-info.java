/** Runs neural networks on desktops and Android. Start with {@link dev.thimble.Model}. */
package dev.thimble;
