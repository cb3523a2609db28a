"""Stories in a stream: AFTER-Streams and the framework around it, from the thesis of Nutakki."""
