// Package chats serves the calls on Chats and the commands typed into one.
// Each change goes through the driver.
package chats
