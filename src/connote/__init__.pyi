from .alc.fitting import fit_alc as fit_alc
from .alc.reading import read_alc as read_alc
from .alc.regression import regress as regress
from .alc.transform import ALC as ALC
from .errors import ConnoteError as ConnoteError
from .errors import ConnoteWarning as ConnoteWarning
from .model.fit import Fit as Fit
from .model.meanings import Meanings as Meanings
from .model.uses import Uses as Uses
from .text.corpus import Corpus as Corpus
from .text.reading import read_corpus as read_corpus
from .train.word2vec import train_word2vec as train_word2vec
from .vectors.axes import Axis as Axis
from .vectors.axes import axis as axis
from .vectors.reading import read_vectors as read_vectors
from .vectors.vectors import Vectors as Vectors

__version__: str
from .report.tables import fit_table as fit_table
from .studies.example import state_of_the_union as state_of_the_union
from .studies.scan.scan import scan as scan
from .studies.senses import Senses as Senses
from .studies.senses import find_senses as find_senses
from .studies.valence import valence_poles as valence_poles
from .studies.yardstick import regress_many as regress_many
from .train.glove import train_glove as train_glove
