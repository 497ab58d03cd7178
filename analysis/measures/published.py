"""Tables 1 to 3 of Ananthakrishnan, Engwall and Neiberg (2012), for MOCHA-TIMIT's two speakers."""

import numpy as np

from analysis.measures.phone_types import Tables

MOCHA_COILS = ("LJ", "UL", "LL", "TT", "TB", "TD", "V")

PUBLISHED_TABLES = {
    "msak0": Tables(
        coils=MOCHA_COILS,
        multimodal=np.array([4.01, 7.5, 6.27, 17.98, 10.76, 12.4, 2.7, 8.82]) / 100,
        entropy=np.array(
            [
                [1.49, 1.73, 1.33, 1.06, 1.26, 1.36, 1.50, 1.40],
                [1.33, 1.71, 1.39, 1.00, 1.32, 1.53, 1.62, 1.34],
                [1.48, 1.72, 1.33, 1.05, 1.27, 1.38, 1.50, 1.39],
            ]
        ),
        class_multimodal=np.array([6.2, 5.8, 12.3, 13.2, 10.4]) / 100,
        class_entropy=np.array([1.42, 1.46, 1.47, 1.25, 1.47]),
    ),
    "fsew0": Tables(
        coils=MOCHA_COILS,
        multimodal=np.array([7.16, 5.75, 6.77, 13.5, 6.8, 10.2, 4.1, 7.7]) / 100,
        entropy=np.array(
            [
                [1.73, 2.04, 1.76, 1.29, 1.35, 1.51, 1.26, 1.57],
                [1.01, 1.70, 1.51, 0.91, 1.50, 1.54, 1.30, 1.31],
                [1.68, 2.02, 1.74, 1.24, 1.36, 1.51, 1.26, 1.55],
            ]
        ),
        class_multimodal=np.array([5.3, 5.7, 11.9, 12.4, 11.5]) / 100,
        class_entropy=np.array([1.57, 1.55, 1.62, 1.46, 1.58]),
    ),
}
