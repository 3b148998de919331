/** The Deep Java Library engine named "Thimble". */
package dev.thimble.djl;
