"""Make a table with many groups: twelve classifiers on scikit-learn's digits, one leaderboard a digit.

python examples/digits.py > examples/digits.csv
betastar rank examples/digits.csv --by digit
"""

from sklearn.datasets import load_digits
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import multilabel_confusion_matrix
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

CLASSIFIERS = {
    "logistic": LogisticRegression(max_iter=2000),
    "ridge": RidgeClassifier(),
    "lda": LinearDiscriminantAnalysis(),
    "svm": SVC(),
    "1-nn": KNeighborsClassifier(1),
    "9-nn": KNeighborsClassifier(9),
    "centroid": NearestCentroid(),
    "gaussian-nb": GaussianNB(),
    "bernoulli-nb": BernoulliNB(binarize=0.5),
    "tree": DecisionTreeClassifier(random_state=0),
    "forest": RandomForestClassifier(20, random_state=0),
    "extra-trees": ExtraTreesClassifier(20, random_state=0),
}


def main():
    images, digits = load_digits(return_X_y=True)
    # A small training set leaves the classifiers enough mistakes to differ on.
    train, test, known, truth = train_test_split(
        images / 16, digits, train_size=200, stratify=digits, random_state=0
    )
    print("classifier,digit,tp,fp,fn,tn")
    for name, classifier in CLASSIFIERS.items():
        matrices = multilabel_confusion_matrix(truth, classifier.fit(train, known).predict(test))
        for digit, ((tn, fp), (fn, tp)) in enumerate(matrices):
            print(name, digit, tp, fp, fn, tn, sep=",")


if __name__ == "__main__":
    main()
