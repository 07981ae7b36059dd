from lemminflect import Lemmatizer, getAllLemmas

from core.language.words.dictionary import base_forms


def test_the_table_is_read_as_its_library_reads_it():
    library = Lemmatizer()
    words = [*list(library._getLemmaDict())[::7], *library._getOverridesDict(), "", "zzzz", "a,b"]
    for word in (word for word in words if word == word.lower()):
        assert base_forms(word) == {part: forms[0] for part, forms in getAllLemmas(word).items()}
