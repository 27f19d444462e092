"""Words that are given in IPA, for the engines that learnt their sounds from espeak-ng."""
