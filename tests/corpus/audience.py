from tests.support import audiences as who

NAMES = {
    who.READERS: "api_corpora api_corpus api_batches api_batch api_dialogues api_dialogue",
}
